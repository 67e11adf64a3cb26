// Editors that several forms name. Each is given what its field knows, such as names to suggest.

import { anyValue, namedValues } from "./values.js";

export const value = () => anyValue();

export const values = ({ names = [] }) => namedValues(gettext("Add a value"), {}, { suggest: () => names });
