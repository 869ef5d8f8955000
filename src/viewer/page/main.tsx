import { render } from "preact";
import "uplot/dist/uPlot.min.css";
import { App } from "./app.js";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/timeline.css";
import "./styles/map.css";
import "./styles/viewport.css";
import "./styles/panels.css";
import "./styles/views.css";

render(<App />, document.body);
