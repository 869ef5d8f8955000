// Icons for things, chosen by the everyday words in their names, and painted on a canvas.
import * as lucide from "lucide-preact";
import { h, render } from "preact";
import { byWords } from "./vocabulary.js";

export type Icon = lucide.LucideIcon;

/** The side of the square that lucide draws in. */
const ICON_SIDE = 24;

export const iconFor = byWords<Icon>([
  [lucide.Anchor, "anchor dock harbour harbor pier port quay"],
  [lucide.Anvil, "anvil forge smithy"],
  [lucide.Apple, "apple fruit berry orchard"],
  [lucide.Archive, "chest cupboard cabinet drawer wardrobe closet dresser"],
  [lucide.Armchair, "chair armchair seat bench stool sit"],
  [lucide.Axe, "axe chop"],
  [lucide.Bath, "bath bathroom bathhouse tub bathtub soak bathe"],
  [lucide.Bed, "bed bedroom bunk cot sleep"],
  [lucide.Beef, "meat beef butcher"],
  [lucide.Beer, "beer ale inn pub tavern bar"],
  [lucide.Bell, "bell alarm"],
  [lucide.Bird, "bird duck hen chicken gull"],
  [lucide.BookOpen, "book read study"],
  [lucide.Briefcase, "work job office"],
  [lucide.BrushCleaning, "clean broom sweep"],
  [lucide.Bug, "bug ant beetle insect"],
  [lucide.Car, "car garage"],
  [lucide.Carrot, "carrot vegetable"],
  [lucide.Castle, "castle fort palace"],
  [lucide.Cat, "cat"],
  [lucide.Church, "church chapel temple"],
  [lucide.Clock, "clock"],
  [lucide.Coffee, "coffee tea cafe tearoom kettle cup rest relax"],
  [lucide.Coins, "coin money gold bank pay"],
  [lucide.CookingPot, "cook pot stove kitchen cauldron"],
  [lucide.Croissant, "bread loaf bake bakery pastry"],
  [lucide.Dices, "dice game play"],
  [lucide.Dog, "dog wolf fox"],
  [lucide.DoorOpen, "door gate entrance"],
  [lucide.Drama, "theatre theater stage entertainment"],
  [lucide.Droplet, "water well fountain tap sink pump"],
  [lucide.Dumbbell, "exercise gym"],
  [lucide.Egg, "egg"],
  [lucide.Factory, "factory mill"],
  [lucide.Fish, "fish"],
  [lucide.Flag, "flag goal"],
  [lucide.Flame, "fire fireplace hearth oven furnace campfire"],
  [lucide.FlaskRound, "potion tonic flask elixir lab laboratory"],
  [lucide.Flower2, "flower garden meditate"],
  [lucide.Gem, "gem jewel treasure"],
  [lucide.GlassWater, "drink glass"],
  [lucide.GraduationCap, "school college university classroom"],
  [lucide.Guitar, "guitar music"],
  [lucide.Hammer, "hammer tool workshop workbench build"],
  [lucide.House, "home house hut cottage cabin"],
  [lucide.KeyRound, "key"],
  [lucide.Lamp, "lamp lantern light candle torch"],
  [lucide.Landmark, "hall court museum"],
  [lucide.Leaf, "herb leaf forage"],
  [lucide.LibraryBig, "library shelf bookshelf bookcase"],
  [lucide.LogOut, "exit"],
  [lucide.Mail, "mail letter post mailbox"],
  [lucide.Milk, "milk bottle"],
  [lucide.Monitor, "computer screen desk"],
  [lucide.Mountain, "rock stone mountain hill"],
  [lucide.Package, "box crate parcel barrel warehouse"],
  [lucide.Palette, "paint easel studio"],
  [lucide.Piano, "piano"],
  [lucide.Pickaxe, "pickaxe mine ore"],
  [lucide.Pill, "pill medicine pharmacy"],
  [lucide.Rabbit, "rabbit hare"],
  [lucide.RadioTower, "beacon radio tower"],
  [lucide.Refrigerator, "fridge refrigerator"],
  [lucide.Sailboat, "boat boatyard ship ferry"],
  [lucide.ScrollText, "scroll note map notice"],
  [lucide.Shell, "shell"],
  [lucide.Shield, "shield armour armor"],
  [lucide.Shirt, "shirt clothes coat"],
  [lucide.ShoppingBasket, "shop basket buy"],
  [lucide.ShowerHead, "shower wash"],
  [lucide.Signpost, "sign signpost"],
  [lucide.Sofa, "sofa couch lounge"],
  [lucide.Sprout, "plant seed sprout"],
  [lucide.Stethoscope, "doctor clinic hospital"],
  [lucide.Store, "market stall store counter"],
  [lucide.Sword, "sword weapon knife"],
  [lucide.Tent, "tent camp"],
  [lucide.Toilet, "toilet"],
  [lucide.Toothbrush, "toothbrush teeth"],
  [lucide.Trash, "bin trash rubbish"],
  [lucide.TreeDeciduous, "tree wood forest park bush"],
  [lucide.Tv, "tv television"],
  [lucide.Users, "socialize socialise visit meet"],
  [lucide.Utensils, "eat food meal dine table restaurant"],
  [lucide.WashingMachine, "laundry"],
  [lucide.Wheat, "wheat grain crop field farm reap harvest"],
  [lucide.Wine, "wine"],
]);

function trace(path: Path2D, shape: Element): void {
  const [text, number] = [(key: string) => shape.getAttribute(key) ?? "", (key: string) => Number(text(key))];
  if (shape.tagName === "rect")
    path.roundRect(number("x"), number("y"), number("width"), number("height"), number("rx"));
  else if (shape.hasAttribute("cx")) {
    const [across, down] = [number("r") || number("rx"), number("r") || number("ry")];
    path.moveTo(number("cx") + across, number("cy"));
    path.ellipse(number("cx"), number("cy"), across, down, 0, 0, 2 * Math.PI);
  } else {
    const points = text("points") || ["x1", "y1", "x2", "y2"].map(number).join(" ");
    path.addPath(new Path2D(text("d") || `M${points}${shape.tagName === "polygon" ? "Z" : ""}`));
  }
}

const paths = new Map<Icon, Path2D>();

function pathOf(icon: Icon): Path2D {
  if (!paths.has(icon)) {
    const [holder, path] = [document.createElement("div"), new Path2D()];
    render(h(icon, {}), holder);
    for (const shape of holder.querySelectorAll("svg > *")) trace(path, shape);
    paths.set(icon, path);
  }
  return paths.get(icon)!;
}

export function paintIcon(
  context: CanvasRenderingContext2D,
  icon: Icon,
  x: number,
  y: number,
  side: number,
  colour: string,
): void {
  context.save();
  context.translate(x - side / 2, y - side / 2);
  context.scale(side / ICON_SIDE, side / ICON_SIDE);
  Object.assign(context, {
    strokeStyle: colour,
    lineWidth: side < 14 ? 2.5 : 1.9,
    lineCap: "round",
    lineJoin: "round",
  });
  context.stroke(pathOf(icon));
  context.restore();
}
