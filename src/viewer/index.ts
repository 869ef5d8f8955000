export { openViewer, type Viewer, type ViewerOptions } from "./viewer.js";
export type { Watch, WatchOptions } from "./watch.js";
export { exportPage } from "./export.js";
