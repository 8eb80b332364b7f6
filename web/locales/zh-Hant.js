// Traditional Chinese. Written by a language model, and not reviewed by a native speaker.

import box from "./zh-Hant/box.js";
import models from "./zh-Hant/models.js";
import predict from "./zh-Hant/predict.js";
import problems from "./zh-Hant/problems.js";

/** @type {import("../types.js").Messages} */
export default {
  ...box,
  ...models,
  ...predict,
  ...problems,

  "nav.predict": "預測",
  "nav.box": "盒子",
  "nav.models": "模型",
  "nav.language": "語言",
  "action.cancel": "取消",
  "action.close": "關閉",
  "action.remove": "移除",
  "action.retry": "重試",
  "action.showMore": "顯示更多（還有 {count} 項）",
  "status.loading": "載入中…",
  "status.uploading": "上傳中…",
  "status.predicting": "預測中…",
  "status.planning": "規劃中…",
  "status.training": "訓練中…",
  "status.scoring": "評估中…",
  "status.outdated": "上一次的結果",

  "unit.cp": "CP",
  "field.species": "寶可夢",
  "field.form": "形態",
  "field.gender": "性別",
  "field.cp": "目前 CP",
  "field.cp_new": "進化後 CP",
  "field.evolves_to": "進化為",
  "field.hp": "HP",
  "field.stardust": "星星沙子",
  "field.stars": "評價星級",
  "field.level": "等級",
  "field.level_min": "最低等級",
  "field.level_max": "最高等級",
  "field.attack_iv": "攻擊 IV",
  "field.defense_iv": "防禦 IV",
  "field.stamina_iv": "HP IV",
  "field.lucky": "亮晶晶",
  "field.shadow": "暗影",
  "field.purified": "淨化",
  "field.purify": "進行淨化",
  "field.traded": "已交換",
  "field.best_buddy": "給力好夥伴",
  "field.weight": "體重",
  "field.height": "身高",
  "field.id": "ID",
  "field.model": "模型",
  "field.observed_at": "日期",
  "field.reporter": "回報者",
  "gender.female": "雌性",
  "gender.male": "雄性",
};
