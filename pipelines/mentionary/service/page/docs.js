// The reference is drawn from the service's own OpenAPI document.
import { call } from "./api.js";
import { byId, element, reporting, table } from "./dom.js";

const resolved = (api, schema = {}) => api.components.schemas[schema.$ref?.split("/").pop()] ?? schema;

function typeOf(api, given) {
  const schema = resolved(api, given);
  if (schema.anyOf) return schema.anyOf.map((each) => typeOf(api, each)).join(" | ");
  if (schema.enum) return schema.enum.map((each) => JSON.stringify(each)).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map((each) => typeOf(api, each)).join(", ")}]`;
  if (schema.items) return `list of ${typeOf(api, schema.items)}`;
  return schema.properties ? `{${Object.keys(schema.properties).join(", ")}}` : (schema.type ?? "any");
}

function fieldRow(api, name, schema, isRequired) {
  const usual = schema.default === undefined ? "" : `By default ${JSON.stringify(schema.default)}.`;
  return [element("code", {}, name), typeOf(api, schema), `${schema.description ?? ""} ${isRequired ? "Required." : usual}`];
}

function fieldRows(api, given) {
  const schema = resolved(api, resolved(api, given).items ?? given);
  return Object.entries(schema.properties ?? {}).map(([name, own]) => fieldRow(api, name, own, schema.required?.includes(name)));
}

function route(api, path, method, { description = "", parameters = [], requestBody, responses, security }) {
  const parts = [
    ["In the address", parameters.map(({ name, schema, required }) => fieldRow(api, name, schema, required))],
    ...Object.entries(requestBody?.content ?? {}).map(([type, { schema }]) => [`Body, as ${type}`, fieldRows(api, schema)]),
    ["Reply", fieldRows(api, responses[200].content?.["application/json"]?.schema)],
  ].filter(([, rows]) => rows.length);
  return element("details", { className: "route" },
    element("summary", {}, element("code", {}, `${method.toUpperCase()} ${path}`), ` ${description}`, security && " Needs the token."),
    ...parts.flatMap(([title, rows]) => [element("h3", {}, title), table(["Field", "Type", "Meaning"], rows)]));
}

reporting(byId("status"), async () => {
  const api = await call("openapi.json");
  for (const [path, methods] of Object.entries(api.paths)) {
    byId("routes").append(...Object.entries(methods).map(([method, own]) => route(api, path, method, own)));
  }
})();
