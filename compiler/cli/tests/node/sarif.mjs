// Prints each way in which a log breaks the schema of SARIF 2.1.0.

import { readFileSync } from "node:fs";
import Ajv from "ajv";

const read = (path) => JSON.parse(readFileSync(path, "utf8"));
const schema = "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json";
const ajv = new Ajv({ allErrors: true, schemaId: "auto", format: "full" });
ajv.addMetaSchema(read(new URL("node_modules/ajv/lib/refs/json-schema-draft-04.json", import.meta.url)));
if (!ajv.validate(read(new URL(schema, import.meta.url)), read(process.argv[2]))) {
    console.log(ajv.errorsText());
}
