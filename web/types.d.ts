// The API's types, as generated from openapi.yaml: the page can use only what is documented.
import type { components } from "../examples/clients/typescript/api.js";
import type english from "./locales/en.js";

export type MessageKey = keyof typeof english;
/** Each translation has exactly the keys of the English messages. */
export type Messages = Record<MessageKey, string>;

// biome-ignore lint/suspicious/noExplicitAny: the keys and types of `params` depend on the code.
type Params = { params?: Record<string, any> };

export type Schemas = components["schemas"];
/** `code` may also be one that the page detected itself, such as `timeout`. */
export type Problem = Pick<Schemas["Problem"], "status" | "field" | "line" | "suggestions"> &
  Params & { code: string };
export type Warning = Pick<Schemas["Warning"], "field" | "line"> & Params & { code: string };
type RowSource = Pick<Schemas["BatchRow"], "row" | "input">;
export type Prediction = Schemas["Prediction"];
export type PredictedRow = RowSource & Prediction;
export type RejectedRow = RowSource & { error: Problem };
export type Evolution = Schemas["EvolutionPrediction"];
export type Requirement = Schemas["Requirement"];
export type Matches = Schemas["Matches"];
export type League = "little" | "great" | "ultra" | "master";
export type LeagueResult = Schemas["LeagueEntry"];
export type Plan = Schemas["Plan"];
export type FamilyPlan = Schemas["PlanFamily"];
export type Species = Schemas["SpeciesView"];
export type ColumnPreview = Schemas["FilePreview"];
export type ModelEntry = Schemas["ModelEntry"];
export type ModelView = Schemas["ModelView"];
export type Evaluation = Schemas["Evaluation"];
