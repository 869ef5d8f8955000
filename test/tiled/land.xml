<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="land" tilewidth="16" tileheight="16" tilecount="6" columns="0">
 <tile id="0" type="grass"/>
 <tile id="1" type="brick"><properties><property name="wall" type="bool" value="true"/></properties></tile>
 <tile id="2" type="mud"><properties><property name="walk_cost" type="int" value="4"/></properties></tile>
 <tile id="3" type="arch"><properties><property name="wall" type="bool" value="false"/></properties></tile>
 <tile id="4" type="bed"/>
 <tile id="5" type="object"><properties><property name="full" type="bool" value="true"/></properties></tile>
</tileset>
