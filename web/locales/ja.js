// Japanese. Written by a language model, and not reviewed by a native speaker.

import box from "./ja/box.js";
import models from "./ja/models.js";
import predict from "./ja/predict.js";
import problems from "./ja/problems.js";

/** @type {import("../types.js").Messages} */
export default {
  ...box,
  ...models,
  ...predict,
  ...problems,

  "nav.predict": "予測",
  "nav.box": "ボックス",
  "nav.models": "モデル",
  "nav.language": "言語",
  "action.cancel": "キャンセル",
  "action.close": "閉じる",
  "action.remove": "外す",
  "action.retry": "再試行",
  "action.showMore": "さらに表示（残り{count}件）",
  "status.loading": "読み込み中…",
  "status.uploading": "アップロード中…",
  "status.predicting": "予測中…",
  "status.planning": "プランを作成中…",
  "status.training": "学習中…",
  "status.scoring": "評価中…",
  "status.outdated": "前回の結果",

  "unit.cp": "CP",
  "field.species": "ポケモン",
  "field.form": "すがた",
  "field.gender": "性別",
  "field.cp": "現在のCP",
  "field.cp_new": "進化後のCP",
  "field.evolves_to": "進化先",
  "field.hp": "HP",
  "field.stardust": "ほしのすな",
  "field.stars": "評価の星",
  "field.level": "レベル",
  "field.level_min": "最低レベル",
  "field.level_max": "最高レベル",
  "field.attack_iv": "こうげき",
  "field.defense_iv": "ぼうぎょ",
  "field.stamina_iv": "HP個体値",
  "field.lucky": "キラ",
  "field.shadow": "シャドウ",
  "field.purified": "ライト",
  "field.purify": "リトレーン",
  "field.traded": "交換済み",
  "field.best_buddy": "最高の相棒",
  "field.weight": "おもさ",
  "field.height": "たかさ",
  "field.id": "ID",
  "field.model": "モデル",
  "field.observed_at": "日付",
  "field.reporter": "報告者",
  "gender.female": "メス",
  "gender.male": "オス",
};
