/** Weights that can be changed, and drawn from in proportion, each in logarithmic time. */
export class SumTree {
  /** Node n is the sum of nodes 2n and 2n + 1. The second half holds the weights. */
  readonly nodes: Float64Array;

  constructor(length: number) {
    this.nodes = new Float64Array(2 * 2 ** Math.ceil(Math.log2(length)));
  }

  get total(): number {
    return this.nodes[1]!;
  }

  get(index: number): number {
    return this.nodes[this.nodes.length / 2 + index]!;
  }

  set(index: number, weight: number): void {
    const { nodes } = this;
    let node = nodes.length / 2 + index;
    nodes[node] = weight;
    while ((node >>= 1) > 0) nodes[node] = nodes[2 * node]! + nodes[2 * node + 1]!;
  }

  /** The index whose weight covers the point `share` of the way through the total. It never has weight 0. */
  find(share: number): number {
    const { nodes } = this;
    let [node, left] = [1, share * this.total];
    while (node < nodes.length / 2) {
      node *= 2;
      if (left >= nodes[node]! && nodes[node + 1]! > 0) left -= nodes[node++]!;
    }
    return node - nodes.length / 2;
  }
}
