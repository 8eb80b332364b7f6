// Reads from src/, data/ and web/ what the page can be asked to word.

import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A `message!` call, or another source of a `reason`. */
export interface Message {
  path: string;
  reason: string | undefined;
  params: string[];
  /** The codes that its file names, as `problem.CODE` or `warning.CODE`. */
  codes: string[];
  /** Whether another file chooses the code. */
  hasExternalCode: boolean;
}

const ROOT = join(import.meta.dirname, "../..");
/** The macro's definition, and the Open Inference Protocol, which the page does not call. */
const EXCLUDED_PATHS = ["src/problem/message.rs", "src/http/routes/inference/**"];
const STRING_OR_COMMENT = /"(?:\\.|[^"\\])*"|'\\?"'|\/\/[^\n]*/gs;

function readSource(path: string): string {
  return readFileSync(join(ROOT, path), "utf8");
}

function listCaptures(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), ([, capture = ""]) => capture);
}

/** Returns the variants of the Rust enum `name`, each with its serialized name. */
function readEnum(path: string, name: string): [string, string][] {
  const [, body] = readSource(path).match(new RegExp(`enum ${name} \\{(.*?)\\n\\}`, "s")) ?? [];
  if (!body) throw new Error(`${path} has no enum ${name}`);
  const variants = body.matchAll(/(?:rename = "(\w+)"\)\]\s+|^ {4})([A-Z]\w*),/gm);
  return Array.from(variants, ([, rename, variant = ""]) => [
    variant,
    rename ?? variant.replaceAll(/\B[A-Z]/g, "_$&").toLowerCase(),
  ]);
}

/** Rust path, such as `Code::Busy` → message key, such as `problem.busy`. */
const CODE_KEYS = new Map<string, string>([
  ...readSource("src/problem/code.rs")
    .matchAll(/(\w+) = "(\w+)", \d+,/g)
    .map(([, variant, name]) => [`Code::${variant}`, `problem.${name}`] as const),
  ...readEnum("src/problem/warning.rs", "WarningCode").map(
    ([variant, name]) => [`WarningCode::${variant}`, `warning.${name}`] as const,
  ),
]);

/** Returns the top-level arguments of the call whose opening parenthesis precedes `text`. */
function splitArguments(text: string): string[] {
  let depth = 0;
  let topLevelText = "";
  for (const character of text) {
    if (")]}".includes(character)) depth -= 1;
    if (depth < 0) break;
    if (depth === 0) topLevelText += character;
    if ("([{".includes(character)) depth += 1;
  }
  return topLevelText.split(",");
}

function readMessages(path: string): Message[] {
  const [source = ""] = readSource(path).split("#[cfg(test)]\nmod tests {");
  const tokens = source.replaceAll(STRING_OR_COMMENT, " ");
  const codes = listCaptures(tokens, /\b(\w*Code::\w+)/g).flatMap((c) => CODE_KEYS.get(c) ?? []);
  const file = { path, codes, hasExternalCode: codes.length === 0 || /code: Code\b/.test(tokens) };
  const calls = tokens.matchAll(/\bmessage!\(/g).map((match) => {
    const [template = "", ...args] = splitArguments(tokens.slice(match.index + match[0].length));
    const params = args.flatMap((argument) => argument.match(/\w+/) ?? []);
    return { ...file, params, reason: template.match(/(\w+):/)?.[1] };
  });
  const params = listCaptures(source, /\.with_param\("(\w+)"/g);
  return [...calls, { ...file, params, reason: undefined }];
}

/** Returns the service's messages. One without a reason can be a sentence of another. */
export function listMessages(): Message[] {
  const path = "src/store/error.rs";
  const fileFaults = readEnum(path, "FileFault").map(([, name]) => ({
    path,
    codes: [],
    hasExternalCode: true,
    params: [],
    reason: `file_${name}`,
  }));
  const paths = globSync("src/**/*.rs", { cwd: ROOT, exclude: EXCLUDED_PATHS });
  return [...paths.flatMap(readMessages), ...fileFaults];
}

export function listServiceCodes(): string[] {
  return [...CODE_KEYS.values()];
}

/** Returns the codes of the problems that the page creates, such as `problem.timeout`. */
export function listPageCodes(): string[] {
  return globSync("web/**/*.js", { cwd: ROOT })
    .flatMap((path) => listCaptures(readSource(path), /\bcode: "(\w+)"/g))
    .map((code) => `problem.${code}`);
}

export function listFields(): string[] {
  return readEnum("src/service/input/field.rs", "KnownField").map(([, name]) => name);
}

export function listRequirementKinds(): string[] {
  return readEnum("src/pokemon/requirement.rs", "RequirementKind").map(([, name]) => name);
}

/** Returns the distinct values in `column` of data/evolutions.csv, where `|` separates several. */
export function listEvolutionValues(column: string): string[] {
  const lines = readSource("data/evolutions.csv").trim().split("\n");
  const [header = [], ...rows] = lines.map((line) => line.split(","));
  const index = header.indexOf(column);
  if (index < 0) throw new Error(`data/evolutions.csv has no column ${column}`);
  return [...new Set(rows.flatMap((row) => row[index]?.match(/[^|]+/g) ?? []))];
}
