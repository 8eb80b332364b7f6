export default {
  "problem.other": "サービスはこの操作を実行できませんでした。",
  "problem.cancelled": "キャンセルしました。",
  "problem.timeout": "サービスの応答が時間内にありませんでした。",
  "problem.network_error": "サービスに接続できません。通信状況を確認してください。",
  "problem.unexpected_response": "サービスから予期しない応答がありました。再起動中かもしれません。",
  "problem.busy": "サービスが混み合っています。少しお待ちください。",
  "problem.too_many_connections": "サービスが混み合っています。少しお待ちください。",
  "problem.too_slow": "アップロードが遅すぎました。速い回線か小さいファイルを使ってください。",
  "problem.database_unavailable":
    "サービスがデータベースに接続できません。予測は引き続き使えます。",
  "problem.disk_full":
    "サーバーのディスクがいっぱいのため、何も変更されていません。モデルを削除するか、空きを作ってください。",
  "problem.unauthorized": "トークンが正しくありません。",
  "problem.unauthorized.small_group":
    "このポケモンの学習データが少ないため、このモデルの予測は公開されません。",
  "problem.no_file": "先にファイルを選んでください。",
  "problem.file_changed": "「{file}」は選択後に変更されました。もう一度選んでください。",
  "problem.unreadable_file":
    "このファイルは読み取れません。「CSV UTF-8」か、パスワードなしのExcelブックで保存してください。",
  "problem.unreadable_file.empty": "このファイルは空です。",
  "problem.unreadable_file.unclosed_quote": "引用符が閉じられていません。",
  "problem.invalid_json": "正しいJSONではありません（{cause}）。",
  "problem.too_large": "ファイルが大きすぎます。分割するか、不要な行と列を削除してください。",
  "problem.too_large.rows": "ファイルが{max}行を超えています。分割してください。",
  "problem.missing_column": "ファイルに{fields}の列がありません。",
  "problem.missing_column.no_numeric_columns":
    "「{target}」の予測に使える数値の列がファイルにありません。",
  "problem.missing_column.mapped": "{field}に割り当てた列「{header}」がファイルにありません。",
  "problem.invalid_rows": "行を読み取れません。見出し行と、その下に1行1匹のデータが必要です。",
  "problem.invalid_rows.cell_count": "この行のセルは{actual}個ですが、見出しは{expected}個です。",
  "problem.invalid_rows.duplicate_field": "{field}の列が複数あります：{headers}。",
  "problem.invalid_rows.conflicting_values": "列{headers}のポケモンが一致しません。",
  "problem.invalid_rows.incompatible_unit": "「{header}」の単位は{field}に合いません。",
  "problem.invalid_rows.invalid_time": "「{value}」は2026-05-31のような形式の日付ではありません。",
  "problem.invalid_rows.sparse_column": "「{column}」は{row_count}行中{missing_count}行で空です。",
  "problem.invalid_rows.swapped_columns": "進化前と進化後のCPの列が逆のようです。",
  "problem.missing_input": "{field}がありません。",
  "problem.missing_input.unknown_gender": "進化は性別によって決まりますが、性別が不明です。",
  "problem.invalid_value": "{field}の値は使えません。",
  "problem.invalid_value.not_a_number": "{field}：「{text}」は数値ではありません。",
  "problem.invalid_value.ambiguous_number":
    "{field}：「{text}」は小数か桁区切りか判別できません。区切り文字を削除してください。",
  "problem.invalid_value.incompatible_unit": "{field}：「{text}」の単位が合いません。",
  "problem.invalid_value.invalid_word": "{field}に「{value}」は使えません。",
  "problem.invalid_value.integer_range": "{field}は{min}から{max}までの整数にしてください。",
  "problem.invalid_value.invalid_level": "レベルは{min}から{max}まで、0.5刻みにしてください。",
  "problem.invalid_value.levels_reversed": "最低レベルが最高レベルを上回っています。",
  "problem.invalid_value.incompatible_with_shadow": "「シャドウ」と「{field}」は同時に選べません。",
  "problem.invalid_value.conflicting_gender": "性別が「{value}」と一致しません。",
  "problem.invalid_value.earlier_scan": "別の行にあるポケモンの、以前のスキャンです。",
  "problem.invalid_value.not_shadow": "リトレーンできるのはシャドウポケモンだけです。",
  "problem.invalid_value.plan_purify": "プランにリトレーンは含まれません。",
  "problem.unknown_species": "「{value}」というポケモンはいません。",
  "problem.ambiguous_species": "「{value}」は{female}か{male}のどちらかです。",
  "problem.unknown_form": "{name}に「{value}」というすがたはありません。",
  "problem.final_form": "{name}は進化しません。",
  "problem.final_form.gender": "この性別の{name}は進化しません。",
  "problem.final_form.final_in_version": "2016年7月の時点では、{name}は進化しませんでした。",
  "problem.impossible_evolution": "この{name}は{evolves_to_name}に進化できません。",
  "problem.impossible_evolution.shadow_mega": "シャドウポケモンはメガシンカできません。",
  "problem.impossible_clues": "この条件でCP {cp}になる{name}はいません。",
  "problem.impossible_clues.cp_range": "{name}のCPは{min}から{max}までです。",
  "problem.impossible_clues.above_max_cp": "{name}のCPは最大{max}です。",
  "problem.impossible_clues.cp_unreachable": "CPがちょうど{cp}になる{name}はいません。",
  "problem.impossible_clues.range": "この{name}の{field}は{min}から{max}までです。",
  "problem.impossible_clues.exact": "この{name}の{field}は{min}のはずです。",
  "problem.impossible_clues.gap":
    "この{name}の{field}は{value}になりません。{min}から{max}までの別の値です。",
  "problem.impossible_clues.iv_floor":
    "「{field}」の個体値は{min}以上なので、CP {cp}にはなりません。",
  "problem.impossible_clues.no_power_up":
    "この{name}は最高レベルのため、強化のほしのすなは表示されません。",
  "problem.impossible_clues.level_too_high": "最高レベルは{max}です。",
  "problem.not_in_model": "このモデルは、このポケモンまたは進化を学習していません。",
  "problem.not_in_model.species": "このモデルは{name}を学習していません。",
  "problem.not_in_model.not_in_version": "{name}は2016年7月のゲームにはいませんでした。",
  "problem.model_not_found": "このモデルは存在しません。削除された可能性があります。",
  "problem.ambiguous_model": "「{name}」という名前のモデルが複数あります。",
  "problem.model_damaged":
    "このモデルは読み取れません。バックアップの復元、サービスの更新、または削除をしてください。",
  "problem.model_is_default":
    "このモデルはデフォルトです。先に別のモデルをデフォルトにしてください。",
  "problem.too_many_models": "モデル数が上限の{max}に達しました。先に削除してください。",
  "problem.model_id_conflict": "同じ識別子の別のモデルが保存されています。先に削除してください。",
  "problem.invalid_model": "このファイルは、インポートできるモデルではありません。",
  "problem.invalid_parameter.no_formula": "このモデルは、必要なレベルと個体値を扱えません。",
  "problem.invalid_parameter.name_length": "名前は{max}文字までです。",
  "problem.invalid_parameter.name_reserved": "名前「{name}」は予約されています。",
  "problem.invalid_parameter":
    "名前「{name}」は使えません。スラッシュを含まない言葉にしてください。",
  "problem.invalid_spec": "設定の「{path}」が正しくありません。",
  "problem.invalid_spec.invalid_key": "設定の「{key}」が正しくありません（{cause}）。",
  "problem.invalid_spec.unknown_preset": "プリセット「{preset}」はありません。",
  "problem.invalid_spec.degree_out_of_range": "「{path}」の次数は1から{max}までです。",
  "problem.too_few_rows": "モデルが使える、欠損のない行が足りません。",
  "problem.too_few_rows.underdetermined":
    "このプリセットには{min_rows}行が必要ですが、ファイルは{row_count}行です。",
  "problem.too_few_rows.only_outliers":
    "すべての行が入力ミスのようです。列を確認するか、「詳細設定」でそのまま使ってください。",
  "problem.model_too_large": "モデルが大きすぎます。グループ・項・反復回数を減らしてください。",
  "problem.diverged":
    "勾配降下が発散します。学習率を{stable_rate}に下げるか、指定を外してください。",
  "problem.overflow":
    "数値が大きすぎて学習できません。ファイルを確認するか、次数を下げてください。",

  "warning.other": "この結果は通常より信頼性が低い可能性があります。",
  "warning.inputs_ignored": "このモデルは{fields}を使いません。",
  "warning.ignored_field": "列「{path}」は使われませんでした。",
  "warning.ignored_field.missing_iv": "個体値の列が2つありますが、{field}の列がありません。",
  "warning.ignored_field.superseded":
    "列「{key}」は使われず、{field}は「{header}」から読み取りました。",
  "warning.ignored_field.unknown_qualifier":
    "「{value}」は不明なすがたのため、使用しませんでした。コスチュームの場合は進化できないことがあります。",
  "warning.ignored_field.inapplicable_shadow":
    "このポケモンは「{value}」になれないため、シャドウの指定は使用しませんでした。",
  "warning.ignored_field.unreliable_lucky":
    "このバージョンのCalcy IVはLucky列を誤って出力するため、使いませんでした。",
  "warning.outside_training_range":
    "{field}が学習データの範囲（{low}〜{high}）外のため、信頼できません。",
  "warning.uncertain_range": "学習データが少なく、結果の90%を含む範囲を示せません。",
  "warning.species_not_trained": "このモデルはこのポケモンを学習していないため、信頼できません。",
  "warning.unknown_branch":
    "このポケモンには複数の進化先がありますが、学習データではすべてを区別できません。",
  "warning.unknown_branch.later_stage":
    "{evolves_to}への進化のCPなので、そのように読み取りました。",
  "warning.unknown_species":
    "「{value}」というポケモンはいないため、独立したグループとして扱います。",
  "warning.event_only": "{name}が{evolves_to_name}に進化できるのは、一部のイベント中だけです。",
  "warning.possible_duplicate": "前の手順と同じポケモンを重複してスキャンした可能性があります。",
  "warning.skipped_row": "{field}が空のため、この行は使いませんでした。",
  "warning.refused_row": "このモデルはこの行を予測できません。",
  "warning.impossible_cp": "{field}が{value}ですが、CPは{min}未満になりません。",
  "warning.impossible_evolution": "{species}にそのような進化はありません。",
  "warning.odd_row": "CP {cp} → {cp_new}は、計算式にも他の行にも合いません。",
  "warning.odd_row.large_residual": "値は{actual}ですが、他の行からの予測は{predicted}です。",
  "warning.formula_contradicted":
    "この行以降、{species} → {evolves_to}は計算式と{change_percent}%異なります。バランス調整とみなして補正します。",
  "warning.repeated_rows": "この行を最初として、{row_count}行が他の行と重複しています。",
  "warning.too_few_rows":
    "このポケモンは行が少ない（{row_count}行）ため、より単純な曲線を使います。",
  "warning.too_few_rows.multiplier":
    "「{group}」は行が少ない（{row_count}行）ため、倍率を1つだけ使います。",
  "warning.too_few_rows.dropped_terms":
    "「{group}」は行が少ない（{row_count}行）ため、より単純な曲線を使います。",
  "warning.redundant_columns": "次の項は、データからは他の項と区別できません：{terms}。",
  "warning.overfitting":
    "検証の誤差（±{validation_mae}）が学習の誤差（±{train_mae}）よりかなり大きくなっています。行を増やすか、単純なプリセットを使ってください。",
  "warning.not_converged": "勾配降下は最小値に達する前に終了しました。",
  "warning.preset_left_out": "このデータに合わないため試していません：{presets}。",
  "warning.preset_left_out.no_species_column": "ポケモンの列がないため、全種に同じ曲線を使います。",
  "warning.preset_left_out.no_known_species":
    "列「{header}」に既知のポケモンがないため、全種に同じ曲線を使います。",
  "warning.compared_on_fewer_rows": "プリセットは、すべてが使える{row_count}行で比較しました。",
};
