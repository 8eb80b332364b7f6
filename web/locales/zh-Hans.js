// Simplified Chinese. Written by a language model, and not reviewed by a native speaker.

import box from "./zh-Hans/box.js";
import models from "./zh-Hans/models.js";
import predict from "./zh-Hans/predict.js";
import problems from "./zh-Hans/problems.js";

/** @type {import("../types.js").Messages} */
export default {
  ...box,
  ...models,
  ...predict,
  ...problems,

  "nav.predict": "预测",
  "nav.box": "盒子",
  "nav.models": "模型",
  "nav.language": "语言",
  "action.cancel": "取消",
  "action.close": "关闭",
  "action.remove": "移除",
  "action.retry": "重试",
  "action.showMore": "显示更多（还有 {count} 项）",
  "status.loading": "加载中…",
  "status.uploading": "上传中…",
  "status.predicting": "预测中…",
  "status.planning": "规划中…",
  "status.training": "训练中…",
  "status.scoring": "评估中…",
  "status.outdated": "上一次的结果",

  "unit.cp": "CP",
  "field.species": "宝可梦",
  "field.form": "形态",
  "field.gender": "性别",
  "field.cp": "当前 CP",
  "field.cp_new": "进化后 CP",
  "field.evolves_to": "进化为",
  "field.hp": "HP",
  "field.stardust": "星星沙子",
  "field.stars": "评价星级",
  "field.level": "等级",
  "field.level_min": "最低等级",
  "field.level_max": "最高等级",
  "field.attack_iv": "攻击 IV",
  "field.defense_iv": "防御 IV",
  "field.stamina_iv": "HP IV",
  "field.lucky": "亮晶晶",
  "field.shadow": "暗影",
  "field.purified": "净化",
  "field.purify": "进行净化",
  "field.traded": "已交换",
  "field.best_buddy": "给力好伙伴",
  "field.weight": "体重",
  "field.height": "身高",
  "field.id": "ID",
  "field.model": "模型",
  "field.observed_at": "日期",
  "field.reporter": "报告者",
  "gender.female": "雌性",
  "gender.male": "雄性",
};
