// The reference is drawn from the service's own OpenAPI document, and its samples from the examples in that.
import { call } from "./api.js";
import { byId, element, reporting, table } from "./dom.js";

const BASE = new URL(".", location).href.slice(0, -1);
let api;

const resolved = (schema = {}) => ({ ...api.components.schemas[schema.$ref?.split("/").pop()], ...schema });
const requiredFirst = (fields) => fields.toSorted((one, other) => Boolean(other.required) - Boolean(one.required));

function typeOf(given) {
  const schema = resolved(given);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((each) => JSON.stringify(each)).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return schema.properties ? `{${Object.keys(schema.properties).join(", ")}}` : (schema.type ?? "any");
}

function fieldsOf(given) {
  const { properties = {}, required = [] } = resolved(resolved(given).items ?? given);
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}

function fieldTable(title, fields, isReply) {
  const row = ({ name, schema, required }) => {
    const usual = schema.default === undefined ? "" : `By default ${JSON.stringify(schema.default)}.`;
    return [element("code", {}, name), typeOf(schema), `${required && !isReply ? "Required. " : ""}${schema.description ?? ""} ${isReply ? "" : usual}`];
  };
  return fields.length ? [element("h3", {}, title), table(["Field", "Type", "Meaning"], (isReply ? fields : requiredFirst(fields)).map(row))] : [];
}

// Returns the example of a parameter or a body: its own, its schema's, or one made of its fields'. It may have none.
function exampleOf({ example, examples, schema: given }) {
  const schema = resolved(given);
  const own = example ?? Object.values(examples ?? {})[0]?.value ?? schema.examples?.[0];
  if (own !== undefined) return own;
  if (schema.anyOf) return schema.anyOf.map((each) => exampleOf({ schema: each })).find((each) => each !== undefined);
  if (schema.items) {
    const item = exampleOf({ schema: schema.items });
    return item === undefined ? undefined : [item];
  }
  const entries = examplesOf(fieldsOf(schema));
  return entries.length ? Object.fromEntries(entries) : undefined;
}

const examplesOf = (fields) => requiredFirst(fields).map((each) => [each.name, exampleOf(each)]).filter(([, value]) => value !== undefined);
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

function sampleRequest(path, method, { parameters = [], requestBody, security }) {
  const given = (place) => examplesOf(parameters.filter((each) => each.in === place));
  const filled = given("path").reduce((done, [name, value]) => done.replace(`{${name}}`, encodeURIComponent(value)), path);
  const query = new URLSearchParams(given("query").flatMap(([name, value]) => [value].flat().map((each) => [name, each])));
  const [type, content = {}] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  const body = type ? exampleOf(content) : undefined;
  const data = type?.includes("form")
    ? Object.entries(body ?? {}).map(([name, value]) => `--data-urlencode ${quoted(`${name}=${value}`)}`)
    : [type && `-H "Content-Type: ${type}"`, body !== undefined && `--data-raw ${quoted(typeof body === "string" ? body : JSON.stringify(body))}`];
  const address = quoted(BASE + filled + (query.size ? `?${query}` : ""));
  const lines = [`curl ${method === "get" ? "" : `-X ${method.toUpperCase()} `}${address}`, security && '-H "Authorization: Bearer $MENTIONARY_TOKEN"', ...data];
  return lines.filter(Boolean).join(" \\\n  ");
}

function route(path, method, operation) {
  const { description = "", parameters = [], requestBody, responses, security } = operation;
  const [[status, success]] = Object.entries(responses);
  const contents = Object.values(success.content ?? {});
  const reply = contents.map(exampleOf).find((each) => each !== undefined) ?? (status.startsWith("3") ? `${status}: a redirect` : undefined);
  const sample = (title, className, text) => [element("h3", {}, title), element("pre", { className }, text)];
  return element("details", { className: "route" },
    element("summary", {}, element("code", {}, `${method.toUpperCase()} ${path}`), ` ${description}`, security && " Needs the token."),
    ...sample("Sample request", "request", sampleRequest(path, method, operation)),
    ...(reply === undefined ? [] : sample("Sample reply", "reply", asText(reply))),
    ...Object.entries(requestBody?.content ?? {}).flatMap(([type, { schema }]) => fieldTable(`Body, as ${type}`, fieldsOf(schema))),
    ...fieldTable("In the address", parameters),
    ...fieldTable("Reply", fieldsOf(contents[0]?.schema), true));
}

reporting(byId("status"), async () => {
  api = await call("openapi.json");
  for (const [path, methods] of Object.entries(api.paths)) {
    byId("routes").append(...Object.entries(methods).map(([method, operation]) => route(path, method, operation)));
  }
})();
