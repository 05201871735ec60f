import { installAndBuild } from "./setup.js";

installAndBuild();
