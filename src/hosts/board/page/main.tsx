import { render } from "preact";
import "./styles.css";
import { App } from "./app.tsx";
import { stayConnected } from "./state/connection.ts";

render(<App />, document.body);
stayConnected();
