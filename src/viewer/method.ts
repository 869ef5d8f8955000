// One call that the page can make, and the shapes that many share.
import { z } from "zod";

export const [run, id, search] = [z.string().max(64), z.int().min(1), z.string().max(200)];
export const At = { run, tick: z.int().min(0).optional() };

export function method<Shape extends z.ZodRawShape, Result>(
  shape: Shape,
  answer: (params: z.output<z.ZodObject<Shape>>) => Result,
): (params: z.input<z.ZodObject<Shape>>) => Result {
  const schema = z.object(shape);
  return (params) => answer(schema.parse(params));
}
