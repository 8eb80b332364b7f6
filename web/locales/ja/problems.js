export default {
  "problem.ambiguous_model": "「{name}」という名前のモデルが複数あります。",
  "problem.ambiguous_species": "「{value}」は{female}か{male}のどちらかです。",
  "problem.busy": "サービスが混み合っています。少しお待ちください。",
  "problem.cancelled": "キャンセルしました。",
  "problem.database_unavailable":
    "サービスがデータベースを利用できません。予測は引き続き使えます。",
  "problem.disk_full":
    "サーバーのディスクがいっぱいのため、何も変更されていません。モデルを削除するか、空きを作ってください。",
  "problem.diverged":
    "勾配降下が発散します。学習率を{stable_rate}に下げるか、指定を外してください。",
  "problem.file_changed": "「{file}」は選択後に変更されました。もう一度選んでください。",
  "problem.final_form": "{name}は進化しません。",
  "problem.final_form.final_in_version": "2016年7月の時点では、{name}は進化しませんでした。",
  "problem.final_form.gender": "この性別の{name}は進化しません。",
  "problem.impossible_clues": "この条件に合う{name}はいません。",
  "problem.impossible_clues.above_max_cp": "{name}のCPは最大{max}です。",
  "problem.impossible_clues.cp_unreachable": "CPがちょうど{cp}になる{name}はいません。",
  "problem.impossible_clues.gap":
    "この{name}の{field}は{value}になりません。{min}から{max}までの別の値です。",
  "problem.impossible_clues.iv_floor":
    "「{field}」の個体値は{min}以上なので、他の条件と合いません。",
  "problem.impossible_clues.level_too_high": "最高レベルは{max}です。",
  "problem.impossible_clues.no_power_up":
    "この{name}は最高レベルのため、強化のほしのすなは表示されません。",
  "problem.impossible_clues.range": "この{name}の{field}は{min}から{max}までです。",
  "problem.impossible_clues.range.cp":
    "この{name}のCPは{min}から{max}までで、{cp}にはなりません。CPと、入力したレベルや個体値を確認してください。",
  "problem.impossible_clues.range.exact": "この{name}の{field}は{min}のはずです。",
  "problem.impossible_clues.range.exact_cp":
    "この条件の{name}のCPは{min}です。レベル・個体値・CPを確認してください。",
  "problem.impossible_evolution": "この{name}は{evolves_to_name}に進化できません。",
  "problem.impossible_evolution.shadow_mega": "シャドウポケモンはメガシンカできません。",
  "problem.insufficient_scope": "スコープ「{scope}」を持つトークンが必要です。",
  "problem.invalid_game_master":
    "このファイルはゲームマスターとして使えません（{cause}）。テーブルは変更されていません。",
  "problem.invalid_json": "正しいJSONではありません（{cause}）。",
  "problem.invalid_json.text_before_json": "JSONの前に別のテキストがあります。削除してください。",
  "problem.invalid_model": "このファイルは、インポートできるモデルではありません。",
  "problem.invalid_parameter": "使用できないオプションがあります。",
  "problem.invalid_parameter.name_character": "名前の先頭と末尾の空白や、制御文字は使えません。",
  "problem.invalid_parameter.name_id":
    "名前「{name}」はモデルIDと同じ形式です。別の名前にしてください。",
  "problem.invalid_parameter.name_length": "名前は{max}文字までです。",
  "problem.invalid_parameter.name_path":
    "名前「{name}」は使えません。スラッシュを含まない言葉にしてください。",
  "problem.invalid_parameter.name_reserved": "名前「{name}」は予約されています。",
  "problem.invalid_parameter.no_formula": "このモデルは、必要なレベルと個体値を扱えません。",
  "problem.invalid_parameter.unknown_sheet":
    "シート「{sheet}」はありません。あるのは{sheets}です。",
  "problem.invalid_parameter.wrong_target": "プランには、進化後のCPを予測するモデルが必要です。",
  "problem.invalid_rows": "行を読み取れません。見出し行と、その下に1行1匹のデータが必要です。",
  "problem.invalid_rows.cell_count": "この行のセルは{actual}個ですが、見出しは{expected}個です。",
  "problem.invalid_rows.conflicting_values": "列{headers}のポケモンが一致しません。",
  "problem.invalid_rows.duplicate_field": "{field}の列が複数あります：{headers}。",
  "problem.invalid_rows.incompatible_unit": "「{header}」の単位は{field}に合いません。",
  "problem.invalid_rows.invalid_time": "「{value}」は2026-05-31のような形式の日付ではありません。",
  "problem.invalid_rows.sparse_column": "「{column}」は{row_count}行中{missing_count}行で空です。",
  "problem.invalid_rows.swapped_columns": "進化前と進化後のCPの列が逆のようです。",
  "problem.invalid_spec": "設定の「{path}」が正しくありません。",
  "problem.invalid_spec.degree_out_of_range": "「{path}」の次数は1から{max}までです。",
  "problem.invalid_spec.invalid_key": "設定の「{key}」が正しくありません（{cause}）。",
  "problem.invalid_spec.unknown_preset": "プリセット「{preset}」はありません。",
  "problem.invalid_value": "{field}の値は使えません。",
  "problem.invalid_value.ambiguous_number":
    "{field}：「{text}」は小数か桁区切りか判別できません。区切り文字を削除してください。",
  "problem.invalid_value.conflicting_field":
    "2つのモデルで{field}の読み方が異なります。別々に評価してください。",
  "problem.invalid_value.conflicting_gender": "性別が「{value}」と一致しません。",
  "problem.invalid_value.different_targets":
    "予測対象が「{target}」と「{other_target}」で異なるため、比較できません。",
  "problem.invalid_value.duplicate_family": "{name}系統のアメが2回指定されています。",
  "problem.invalid_value.earlier_scan": "別の行にあるポケモンの、以前のスキャンです。",
  "problem.invalid_value.incompatible_unit": "{field}：「{text}」の単位が合いません。",
  "problem.invalid_value.incompatible_with_shadow": "「シャドウ」と「{field}」は同時に選べません。",
  "problem.invalid_value.integer_range": "{field}は{min}から{max}までの整数にしてください。",
  "problem.invalid_value.invalid_level": "レベルは{min}から{max}まで、0.5刻みにしてください。",
  "problem.invalid_value.invalid_word": "{field}に「{value}」は使えません。",
  "problem.invalid_value.levels_reversed": "最低レベルが最高レベルを上回っています。",
  "problem.invalid_value.missing_cp": "CPか、3つの個体値すべてを入力してください。",
  "problem.invalid_value.not_a_number": "{field}：「{text}」は数値ではありません。",
  "problem.invalid_value.not_shadow": "リトレーンできるのはシャドウポケモンだけです。",
  "problem.invalid_value.plan_mega": "プランにメガシンカは含まれません。",
  "problem.invalid_value.plan_purify": "プランにリトレーンは含まれません。",
  "problem.invalid_value.stock_too_large": "アメは1系統につき{max}個までです。",
  "problem.invalid_value.unplanned_family":
    "{name}系統にアメXLがあります。アメの数も入力してください。",
  "problem.invalid_value.unsaved_formula":
    "セル{text}の数式に値が保存されていません。表計算ソフトで開いて保存してください。",
  "problem.missing_column": "ファイルに{fields}の列がありません。",
  "problem.missing_column.mapped": "{field}に割り当てた列「{header}」がファイルにありません。",
  "problem.missing_column.no_header":
    "1行目がポケモン「{header}」なので、見出し行がないようです。追加してください。",
  "problem.missing_column.no_numeric_columns":
    "「{target}」の予測に使える数値の列がファイルにありません。",
  "problem.missing_input": "{field}がありません。",
  "problem.missing_input.unknown_gender": "進化は性別によって決まりますが、性別が不明です。",
  "problem.model_damaged":
    "このモデルは読み取れません。バックアップの復元、サービスの更新、または削除をしてください。",
  "problem.model_id_conflict": "同じ識別子の別のモデルが保存されています。先に削除してください。",
  "problem.model_is_built_in": "組み込みモデルは削除もエクスポートもできません。",
  "problem.model_is_default":
    "このモデルはデフォルトです。先に別のモデルをデフォルトにしてください。",
  "problem.model_not_found": "このモデルは存在しません。削除された可能性があります。",
  "problem.model_not_found.no_previous": "以前のデフォルトモデルはありません。",
  "problem.model_too_large": "モデルが大きすぎます。グループ・項・反復回数を減らしてください。",
  "problem.network_error": "サービスに接続できません。通信状況を確認してください。",
  "problem.no_file": "先にファイルを選んでください。",
  "problem.not_in_model": "このモデルは、このポケモンまたは進化を学習していません。",
  "problem.not_in_model.not_in_version": "{name}は2016年7月のゲームにはいませんでした。",
  "problem.not_in_model.species": "このモデルは{name}を学習していません。",
  "problem.not_in_model.unknown_evolution":
    "このモデルは進化先を特定できないため、コストが分かりません。",
  "problem.other": "サービスはこの操作を実行できませんでした。",
  "problem.overflow":
    "数値が大きすぎて学習できません。ファイルを確認するか、次数を下げてください。",
  "problem.plot_not_found": "このモデルにそのグラフはありません。",
  "problem.species_not_found": "そのポケモンは見つかりません。",
  "problem.timeout": "サービスの応答が時間内にありませんでした。",
  "problem.too_few_rows": "モデルが使える、欠損のない行が足りません。",
  "problem.too_few_rows.no_observations": "この期間の観測データはありません。",
  "problem.too_few_rows.only_outliers":
    "すべての行が入力ミスのようです。列を確認するか、「詳細設定」でそのまま使ってください。",
  "problem.too_few_rows.underdetermined":
    "このプリセットには{min_rows}行が必要ですが、ファイルは{row_count}行です。",
  "problem.too_large":
    "データが大きすぎます。表の場合は、分割するか、不要な行と列を削除してください。",
  "problem.too_large.rows": "ファイルが{max}行を超えています。分割してください。",
  "problem.too_many_connections": "サービスが混み合っています。少しお待ちください。",
  "problem.too_many_models": "モデル数が上限の{max}に達しました。先に削除してください。",
  "problem.too_many_observations": "観測データの上限は{max}件のため、何も保存されませんでした。",
  "problem.too_slow": "アップロードが遅すぎました。速い回線か小さいファイルを使ってください。",
  "problem.unauthorized": "トークンが正しくありません。",
  "problem.unauthorized.missing_token": "トークンが必要です。先にサインインしてください。",
  "problem.unauthorized.small_group":
    "このポケモンの学習データが少ないため、このモデルの予測は公開されません。",
  "problem.unexpected_response": "サービスから予期しない応答がありました。再起動中かもしれません。",
  "problem.unknown_form": "{name}に「{value}」というすがたはありません。",
  "problem.unknown_species": "「{value}」というポケモンはいません。",
  "problem.unreadable_file":
    "このファイルは読み取れません。「CSV UTF-8」か、パスワードなしのExcelブックで保存してください。",
  "problem.unreadable_file.empty": "このファイルは空です。",
  "problem.unreadable_file.unclosed_quote": "引用符が閉じられていません。",
  "problem.wrong_target":
    "このモデルは進化後のCPではなく「{target}」を予測するため、デフォルトにできません。",

  "warning.compared_on_fewer_rows": "プリセットは、すべてが使える{row_count}行で比較しました。",
  "warning.event_only": "{name}が{evolves_to_name}に進化できるのは、一部のイベント中だけです。",
  "warning.formula_contradicted":
    "この行以降、{species} → {evolves_to}は計算式と{change_percent}%異なります。バランス調整とみなして補正します。",
  "warning.ignored_field": "列「{path}」は使われませんでした。",
  "warning.ignored_field.branch_column":
    "列「{header}」は使われませんでした。進化後のポケモンの列なら、進化先に割り当ててください。",
  "warning.ignored_field.contradicted_flag":
    "名前は「{field}」を示していますが列の値と異なるため、名前を優先しました。",
  "warning.ignored_field.inapplicable_shadow":
    "このポケモンは「{value}」になれないため、シャドウの指定は使用しませんでした。",
  "warning.ignored_field.missing_iv": "個体値の列が2つありますが、{field}の列がありません。",
  "warning.ignored_field.superseded":
    "列「{key}」は使われず、{field}は「{header}」から読み取りました。",
  "warning.ignored_field.unknown_qualifier":
    "「{value}」は不明なすがたのため、使用しませんでした。コスチュームの場合は進化できないことがあります。",
  "warning.ignored_field.unreliable_lucky":
    "このバージョンのCalcy IVはLucky列を誤って出力するため、使いませんでした。",
  "warning.impossible_cp": "{field}が{value}ですが、CPは{min}未満になりません。",
  "warning.impossible_cp.typical_ratio":
    "このCPの{name}はいないため、進化の標準的な倍率で推定しました。CPを確認してください。",
  "warning.impossible_evolution": "{species}にそのような進化はありません。",
  "warning.inputs_ignored": "このモデルは{fields}を使いません。",
  "warning.not_converged": "勾配降下は最小値に達する前に終了しました。",
  "warning.not_converged.lambda_failed": "λ = {lambda}の学習は失敗したため、除外しました。",
  "warning.odd_row": "CP {cp} → {cp_new}は、計算式にも他の行にも合いません。",
  "warning.odd_row.large_residual": "値は{actual}ですが、他の行からの予測は{predicted}です。",
  "warning.other": "この結果は通常より信頼性が低い可能性があります。",
  "warning.outside_training_range":
    "{field}が学習データの範囲（{low}〜{high}）外のため、信頼できません。",
  "warning.overfitting":
    "検証の誤差（±{validation_mae}）が学習の誤差（±{train_mae}）よりかなり大きくなっています。行を増やすか、単純なプリセットを使ってください。",
  "warning.possible_duplicate": "前の手順と同じポケモンを重複してスキャンした可能性があります。",
  "warning.preset_left_out": "このデータに合わないため試していません：{presets}。",
  "warning.preset_left_out.no_known_species":
    "列「{header}」に既知のポケモンがないため、全種に同じ曲線を使います。",
  "warning.preset_left_out.no_species_column": "ポケモンの列がないため、全種に同じ曲線を使います。",
  "warning.redundant_columns": "次の項は、データからは他の項と区別できません：{terms}。",
  "warning.refused_row": "このモデルはこの行を予測できません。",
  "warning.repeated_rows": "この行を最初として、少なくとも{row_count}行が他の行と重複しています。",
  "warning.reporter_limit":
    "この行以降の{row_count}行は使いませんでした。報告者ごとに最新の行だけを、進化1種につき最大{max_per_evolution}行使います。",
  "warning.skipped_row": "{field}が空のため、この行は使いませんでした。",
  "warning.species_lost": "デフォルトモデルは、{species}を含む{count}種を予測できなくなりました。",
  "warning.species_not_trained": "このモデルはこのポケモンを学習していないため、信頼できません。",
  "warning.too_few_rows": "行が少ない（{row_count}行）ため、より単純な曲線を使います。",
  "warning.too_few_rows.dropped_terms":
    "「{group}」は行が少ない（{row_count}行）ため、より単純な曲線を使います。",
  "warning.too_few_rows.multiplier":
    "「{group}」は行が少ない（{row_count}行）ため、倍率を1つだけ使います。",
  "warning.total": "同様のものは全部で{total}件あり、最初の{listed}件を表示しています。",
  "warning.uncertain_range": "学習データが少なく、結果の90%を含む範囲を示せません。",
  "warning.uncorrected_rows":
    "この行以降、抽出した{row_count}行が計算式と合いませんが、少ない・古い・曖昧のいずれかのため補正しません。",
  "warning.unknown_branch":
    "このポケモンには複数の進化先がありますが、学習データではすべてを区別できません。",
  "warning.unknown_branch.later_stage":
    "{evolves_to}への進化のCPなので、そのように読み取りました。",
  "warning.unknown_branch.missing_branch":
    "{species}の他の行には進化先がありますが、この行にはないため、予測には使われません。",
  "warning.unknown_species":
    "「{value}」ではポケモンを特定できないため、独立したグループとして扱います。",
};
