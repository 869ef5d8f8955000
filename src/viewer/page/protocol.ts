// From the built declarations, so that the server's own code is never checked against a browser's globals.
export type * from "../../../dist/viewer/protocol.js";
