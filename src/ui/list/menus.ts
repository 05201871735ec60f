// What the menus above a list open: one download, made when the first is opened.

export { TransferMenu } from "../import-export/transfer-menu.tsx";
export { ColumnChooser } from "./column-chooser.tsx";
export { GroupChooser } from "./group/group-chooser.tsx";
export { ViewChooser } from "./view-chooser.tsx";
