// The page's call for the images of a Tiled map. Its content policy lets it fetch none, so they go over the socket.
import { dirname } from "node:path";
import { z } from "zod";
import { imageUnder } from "../files/images.js";
import { MoonvaleError } from "../index.js";
import { At, method } from "./method.js";
import type { OpenRuns } from "./open-runs.js";

export function tiles(openRuns: OpenRuns) {
  return {
    /** In base64. */
    tileImage: method({ ...At, image: z.string() }, async ({ image, ...at }) => {
      const looks = await openRuns.look(at, ({ onlooker }) => onlooker.looks());
      if (!looks.tiles?.sheets.some((sheet) => sheet.image === image))
        throw new MoonvaleError("this world's map names no such image");
      const { entry } = await openRuns.host.sources(at.run);
      return imageUnder(dirname(entry), image).toString("base64");
    }),
  };
}
