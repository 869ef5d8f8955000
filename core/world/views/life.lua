-- What an onlooker is shown of a character's day, thoughts and ties.
return {}
