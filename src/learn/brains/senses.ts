// The two ways in which a network takes in an observation: as one flat row, or as a set of tokens.
import { createHash } from "node:crypto";
import { nn, numpy as np } from "@jax-js/jax";
import type { Layout } from "../env/index.js";
import type { Brain } from "../../protocol/training-settings.js";
import { type Blueprint, dense, type Layer, stack } from "./layers.js";
import type { Scaling } from "./scaling.js";
import { padded, type Tensor, tensor } from "./tensors.js";

export interface Senses extends Layer {
  /** The given rows of `observations`, laid out as `apply` takes them. */
  pack(observations: Float32Array, rows: Int32Array): Tensor;
}

export function flatSenses({ mean, scale }: Scaling): Senses {
  const [size, width] = [mean.length, padded(mean.length)];
  return {
    width,
    apply: (_, input) => input,
    pack(observations, rows) {
      const packed = new Float32Array(rows.length * width);
      for (let i = 0; i < rows.length; i++) {
        const [from, to] = [rows[i]! * size, i * width];
        for (let k = 0; k < size; k++) packed[to + k] = (observations[from + k]! - mean[k]!) * scale[k]!;
      }
      return tensor(packed, rows.length, width);
    },
  };
}

const NAME_WIDTH = 16;
const USUAL_HEADS = 4;
/** Tokens of these types stand for whatever is nearest, so which slot holds one says nothing. */
const NAMELESS = new Set(["body", "item"]);

/** In a set, only this tells energy from money. It is made from the name alone, so it carries over to other worlds. */
function codeOf(name: string): Float32Array {
  const bytes = createHash("sha256").update(name).digest();
  return Float32Array.from(bytes.subarray(0, NAME_WIDTH), (byte) => (byte & 1 ? 0.5 : -0.5));
}

/** Each type of token has its own columns in a packed token, so that one matrix embeds each type in its own way. */
export function tokenSenses(
  blueprint: Blueprint,
  layout: Layout,
  { mean, scale }: Scaling,
  brain: Extract<Brain, { pool: string }>,
): Senses {
  const PRESENCE = NAME_WIDTH;
  let columns = PRESENCE + 1;
  const slots = layout.groups.flatMap(({ type, offset, count, width, names }) => {
    const column = (columns += width) - width;
    return Array.from({ length: count }, (_, i) => {
      const code = NAMELESS.has(type) ? new Float32Array(0) : codeOf(names[i]!);
      return { from: offset + i * width, width, column, code };
    });
  });
  const [packedWidth, { embedding, activation }] = [padded(columns), brain];
  const embed = stack(blueprint, "tokens", packedWidth, { layers: [embedding, embedding], activation });
  const heads = brain.pool === "attention" ? (brain.heads ?? USUAL_HEADS) : 1;
  const attend = brain.pool === "attention" && dense(blueprint, "attention", embedding, heads, 1);
  return {
    width: heads * embedding,
    apply(weights, input) {
      const presence = input.ref.slice([], [PRESENCE, PRESENCE + 1]).reshape([-1, slots.length, 1]);
      const embedded = embed.apply(weights, input);
      const scores = attend ? attend.apply(weights, embedded.ref).reshape([-1, slots.length, heads]) : 0;
      const shares = nn.softmax(np.where(presence.greater(0), scores, -1e9), 1);
      return np
        .matmul(np.swapaxes(shares, 1, 2), embedded.reshape([-1, slots.length, embedding]))
        .reshape([-1, heads * embedding]);
    },
    pack(observations, rows) {
      const packed = new Float32Array(rows.length * slots.length * packedWidth);
      for (let i = 0, to = 0; i < rows.length; i++) {
        for (const { from, width, column, code } of slots) {
          const at = rows[i]! * layout.size + from;
          packed.set(code, to);
          packed[to + PRESENCE] = observations[at]!;
          for (let k = 0; k < width; k++)
            packed[to + column + k] = (observations[at + k]! - mean[from + k]!) * scale[from + k]!;
          to += packedWidth;
        }
      }
      return tensor(packed, rows.length * slots.length, packedWidth);
    },
  };
}
