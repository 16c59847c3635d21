AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/tests -include config.h
AM_CFLAGS = -std=c11 -Wall -Wextra $(LBSH_CFLAGS)

# The program

bin_PROGRAMS = lbsh
lbsh_SOURCES = src/terminal/main.c
lbsh_LDADD = libterminal.a liblbsh.a $(TERMINAL_LIBS)

# The library is all but the front end. The tests and the fuzz targets link the same two archives.
noinst_LIBRARIES = liblbsh.a libterminal.a
ARFLAGS = cr
libterminal_a_SOURCES = $(terminal_sources)
nodist_liblbsh_a_SOURCES = embedded.c

terminal_sources = \
	src/terminal/console.c src/terminal/console.h src/terminal/history.c \
	src/terminal/history.h src/terminal/meter.c src/terminal/meter.h src/terminal/options.c \
	src/terminal/options.h src/terminal/paper.c src/terminal/paper.h src/terminal/prompt.c \
	src/terminal/prompt.h src/terminal/signals.c src/terminal/signals.h src/terminal/spawn.c \
	src/terminal/spawn.h \
	src/terminal/stage/charts.c src/terminal/stage/drawing.c src/terminal/stage/drawing.h \
	src/terminal/stage/heat_map.c src/terminal/stage/lanes.c src/terminal/stage/screen.c \
	src/terminal/stage/screen.h src/terminal/stage/stage.c src/terminal/stage/stage.h \
	src/terminal/stage/typing.c src/terminal/stage/typing.h

liblbsh_a_SOURCES = \
	src/base/bitset.c src/base/bitset.h src/base/buffer.c src/base/buffer.h src/base/crc.c \
	src/base/cursor.h src/base/distribution.c src/base/distribution.h src/base/effort.h \
	src/base/error.c src/base/error.h src/base/escape.c src/base/escape.h src/base/hash.c \
	src/base/hash.h src/base/hash_index.c src/base/hash_index.h src/base/histogram.c \
	src/base/histogram.h src/base/macros.h src/base/memory.c src/base/memory.h \
	src/base/micros.c src/base/micros.h src/base/name_set.c src/base/name_set.h \
	src/base/names.c src/base/names.h src/base/number.c src/base/number.h src/base/pairing.c \
	src/base/pairing.h src/base/parallel.c src/base/parallel.h src/base/parameter.c \
	src/base/parameter.h src/base/paths.c src/base/paths.h src/base/progress.h \
	src/base/random.c src/base/random.h src/base/rank_set.c src/base/rank_set.h \
	src/base/regex.c src/base/regex.h src/base/sort.h src/base/stopwatch.h src/base/suggest.c \
	src/base/suggest.h src/base/text.c src/base/text.h src/base/timers.c src/base/timers.h \
	src/base/width.c src/base/width.h \
	src/core/autoscaler.c src/core/autoscaler.h src/core/balancer.c src/core/balancer.h \
	src/core/beliefs.c src/core/beliefs.h src/core/changes.c src/core/changes.h \
	src/core/checks.c src/core/checks.h src/core/client.c src/core/client.h src/core/clock.c \
	src/core/clock.h src/core/core.c src/core/core.h src/core/dispatch.c src/core/dispatch.h \
	src/core/events.h src/core/eviction.c src/core/eviction.h src/core/faults.c \
	src/core/faults.h src/core/health.c src/core/health.h src/core/ids.h src/core/inspect.c \
	src/core/inspect.h src/core/key.h src/core/lookahead.c src/core/lookahead.h src/core/ops.c \
	src/core/orders.h src/core/outcome.c src/core/outcome.h src/core/pins.c src/core/pins.h \
	src/core/queue.c src/core/queue.h src/core/resetting.c src/core/resetting.h \
	src/core/server.c src/core/server.h src/core/silence.c src/core/silence.h \
	src/core/source.c src/core/source.h src/core/tries.c src/core/tries.h \
	src/core/lua/api.h src/core/lua/arena.c src/core/lua/arena.h src/core/lua/bindings.c \
	src/core/lua/bindings.h src/core/lua/limits.h src/core/lua/machine.c \
	src/core/lua/machine.h src/core/lua/ordered.c src/core/lua/ordered.h \
	src/core/lua/sandbox.c src/core/lua/sandbox.h src/core/lua/script.c src/core/lua/script.h \
	src/core/policy/bounded_ring.c src/core/policy/choice.c src/core/policy/choice.h \
	src/core/policy/first.c src/core/policy/haproxy_bounded_ring.c \
	src/core/policy/haproxy_hash.c src/core/policy/haproxy_hash.h \
	src/core/policy/haproxy_leastconn.c src/core/policy/haproxy_map.c \
	src/core/policy/haproxy_random.c src/core/policy/haproxy_ring.c \
	src/core/policy/haproxy_roundrobin.c src/core/policy/haproxy_static_rr.c \
	src/core/policy/haproxy_table.c src/core/policy/haproxy_table.h \
	src/core/policy/least_conn.c src/core/policy/maglev.c src/core/policy/maglev.h \
	src/core/policy/modulo.c src/core/policy/nginx_hash.c src/core/policy/nginx_ip_hash.c \
	src/core/policy/nginx_least_conn.c src/core/policy/nginx_random.c \
	src/core/policy/nginx_round_robin.c src/core/policy/nginx_slots.c \
	src/core/policy/nginx_slots.h src/core/policy/peak_ewma.c src/core/policy/policy.c \
	src/core/policy/policy.h src/core/policy/random.c src/core/policy/ring.c \
	src/core/policy/ring_points.c src/core/policy/ring_points.h src/core/policy/round_robin.c \
	src/core/policy/smooth.c src/core/policy/smooth.h src/core/policy/smooth_groups.c \
	src/core/policy/smooth_groups.h src/core/policy/two_choices.c \
	src/core/proxy/haproxy.c src/core/proxy/nginx.c src/core/proxy/plain.c \
	src/core/proxy/proxy.c src/core/proxy/proxy.h \
	src/core/settings/failures.c src/core/settings/failures.h src/core/settings/rules.c \
	src/core/settings/rules.h src/core/settings/setting_table.c src/core/settings/settings.c \
	src/core/settings/settings.h \
	src/core/state/agenda.c src/core/state/agenda.h src/core/state/allocation.c \
	src/core/state/allocation.h src/core/state/buckets.c src/core/state/buckets.h \
	src/core/state/classes.c src/core/state/classes.h src/core/state/connections.c \
	src/core/state/connections.h src/core/state/generator.c src/core/state/generator.h \
	src/core/state/levels.c src/core/state/levels.h src/core/state/path.c \
	src/core/state/path.h src/core/state/pool.c src/core/state/pool.h \
	src/core/state/recovery.c src/core/state/recovery.h src/core/state/scaling.h \
	src/core/state/schedule.c src/core/state/schedule.h src/core/state/server_names.c \
	src/core/state/server_names.h src/core/state/sharing.c src/core/state/sharing.h \
	src/core/state/state.h src/core/state/tally.c src/core/state/tally.h src/core/state/view.c \
	src/core/state/view.h src/core/state/warmth.c src/core/state/warmth.h \
	src/import/config/aliases.c src/import/config/aliases.h src/import/config/config.c \
	src/import/config/config.h src/import/config/description.c src/import/config/description.h \
	src/import/config/diff.c src/import/config/diff.h src/import/config/editor.c \
	src/import/config/editor.h src/import/config/haproxy.c src/import/config/haproxy.h \
	src/import/config/haproxy_checks.c src/import/config/haproxy_lines.c \
	src/import/config/haproxy_policy.c src/import/config/haproxy_proxy.c \
	src/import/config/haproxy_rules.c src/import/config/haproxy_settings.c \
	src/import/config/log_format.c src/import/config/log_format.h src/import/config/nginx.c \
	src/import/config/nginx.h src/import/config/nginx_dump.c src/import/config/nginx_dump.h \
	src/import/config/nginx_limits.c src/import/config/nginx_lines.c \
	src/import/config/nginx_routes.c src/import/config/nginx_scope.c \
	src/import/config/nginx_scope.h src/import/config/nginx_workers.c \
	src/import/config/parser.c src/import/config/parser.h src/import/config/patch.c \
	src/import/config/patch.h src/import/config/succession.c src/import/config/succession.h \
	src/import/config/values.c src/import/config/values.h src/import/config/wishes.c \
	src/import/config/wishes.h \
	src/import/fit/fit.c src/import/fit/fit.h src/import/fit/learnt.c src/import/fit/learnt.h \
	src/import/fit/tries.c src/import/fit/tries.h src/import/fit/unlike_servers.c \
	src/import/fit/unlike_servers.h src/import/fit/work.c src/import/fit/work.h \
	src/import/log/account.c src/import/log/amount.c src/import/log/amount.h \
	src/import/log/columns.c src/import/log/columns.h src/import/log/delimited.c \
	src/import/log/evidence.c src/import/log/evidence.h src/import/log/extras.c \
	src/import/log/extras.h src/import/log/formats.c src/import/log/formats.h \
	src/import/log/headings.c src/import/log/headings.h src/import/log/json_lines.c \
	src/import/log/keepalive.c src/import/log/keepalive.h src/import/log/kinds.c \
	src/import/log/kinds.h src/import/log/labels.c src/import/log/labels.h \
	src/import/log/limits.h src/import/log/objects.c src/import/log/objects.h \
	src/import/log/patterns.c src/import/log/rate_cell.c src/import/log/rate_cell.h \
	src/import/log/rate_layout.c src/import/log/rate_layout.h src/import/log/rates.c \
	src/import/log/rates.h src/import/log/readers.h src/import/log/reading.c \
	src/import/log/reading.h src/import/log/rows.c src/import/log/rows_account.c \
	src/import/log/selection.c src/import/log/sheet.c src/import/log/sheet.h \
	src/import/log/sorting.c src/import/log/stamp.c src/import/log/stamp.h \
	src/import/log/times.c src/import/log/times.h src/import/log/trace.c \
	src/import/log/trace.h src/import/log/wrappers.c src/import/log/wrappers.h \
	src/input/decoder.c src/input/decoder.h src/input/gzip.c src/input/gzip.h \
	src/input/lines.c src/input/lines.h src/input/read_ahead.c src/input/read_ahead.h \
	src/input/words.c src/input/words.h \
	src/live/frame.c src/live/frame.h src/live/recorder.c src/live/recorder.h src/live/reel.c \
	src/live/reel.h src/live/viewer.c src/live/viewer.h \
	src/problem/assign.c src/problem/backlog.c src/problem/backlog.h src/problem/draft.c \
	src/problem/draft.h src/problem/expected.c src/problem/expected.h src/problem/header.c \
	src/problem/header.h src/problem/layout.c src/problem/layout.h src/problem/reader.c \
	src/problem/reader.h src/problem/reader_steps.c src/problem/reader_steps.h \
	src/problem/reader_within.c src/problem/reader_within.h src/problem/tokens.c \
	src/problem/tokens.h src/problem/verdict.c src/problem/verdict.h src/problem/vocabulary.c \
	src/problem/vocabulary.h \
	src/report/file.c src/report/file.h src/report/output.c src/report/output.h \
	src/report/result.c src/report/result.h src/report/style.c src/report/style.h \
	src/report/table.c src/report/table.h src/report/table_data.c src/report/table_text.c \
	src/report/chart/canvas.c src/report/chart/canvas.h src/report/chart/chart.h \
	src/report/chart/circle.h src/report/chart/data.c src/report/chart/data.h \
	src/report/chart/grid.c src/report/chart/grid.h src/report/chart/label.c \
	src/report/chart/label.h src/report/chart/lanes.c src/report/chart/lanes.h \
	src/report/chart/scale.c src/report/chart/scale.h src/report/chart/svg.c \
	src/report/chart/svg.h src/report/chart/svg_axes.c src/report/chart/svg_bars.c \
	src/report/chart/svg_circle.c src/report/chart/svg_grid.c src/report/chart/svg_lanes.c \
	src/report/chart/svg_lines.c src/report/chart/svg_marks.c src/report/chart/svg_shapes.c \
	src/report/chart/svg_strips.c src/report/chart/terminal.c src/report/chart/terminal.h \
	src/report/chart/terminal_axes.c src/report/chart/terminal_bars.c \
	src/report/chart/terminal_circle.c src/report/chart/terminal_columns.c \
	src/report/chart/terminal_grid.c src/report/chart/terminal_lanes.c \
	src/report/chart/terminal_legend.c src/report/chart/terminal_lines.c \
	src/report/chart/terminal_marks.c src/report/chart/terminal_strips.c \
	src/scenario/arrivals.c src/scenario/arrivals.h src/scenario/checkpoint.c \
	src/scenario/checkpoint.h src/scenario/doubts.h src/scenario/encoding.c \
	src/scenario/encoding.h src/scenario/entry.h src/scenario/held_trace.c \
	src/scenario/held_trace.h src/scenario/journal.c src/scenario/journal.h \
	src/scenario/lineup.c src/scenario/lineup.h src/scenario/needs.c src/scenario/needs.h \
	src/scenario/options.c src/scenario/options.h src/scenario/player.c src/scenario/player.h \
	src/scenario/ranges.c src/scenario/ranges.h src/scenario/replay.c src/scenario/replay.h \
	src/scenario/scenario.c src/scenario/scenario.h src/scenario/script.c \
	src/scenario/script.h src/scenario/simulation.c src/scenario/simulation.h \
	src/scenario/transplant.c src/scenario/transplant.h src/scenario/variant.c \
	src/scenario/variant.h src/scenario/waypoints.c src/scenario/waypoints.h \
	src/shell/apply.c src/shell/apply.h src/shell/call.c src/shell/call.h src/shell/command.c \
	src/shell/command.h src/shell/complete.c src/shell/complete.h src/shell/decision_log.c \
	src/shell/decision_log.h src/shell/editing.c src/shell/editing.h src/shell/ending.c \
	src/shell/ending.h src/shell/expected_output.c src/shell/expected_output.h \
	src/shell/figure_names.c src/shell/figure_names.h src/shell/files.c src/shell/files.h \
	src/shell/forerunner.c src/shell/forerunner.h src/shell/guest.c src/shell/guest.h \
	src/shell/host.h src/shell/imported.c src/shell/imported.h src/shell/loading.c \
	src/shell/loading.h src/shell/loop.c src/shell/loop.h src/shell/loose_ends.c \
	src/shell/loose_ends.h src/shell/lua_files.c src/shell/lua_files.h src/shell/measuring.c \
	src/shell/offers.c src/shell/offers.h src/shell/paging.c src/shell/paging.h \
	src/shell/pause.c src/shell/pause.h src/shell/problems.c src/shell/problems.h \
	src/shell/reference.c src/shell/reference.h src/shell/results.c src/shell/results.h \
	src/shell/settling.c src/shell/settling.h src/shell/shell.c src/shell/shell.h \
	src/shell/source.c src/shell/source.h src/shell/stepping.c src/shell/stepping.h \
	src/shell/strays.c src/shell/strays.h src/shell/telling.c src/shell/telling.h \
	src/shell/viewing.c src/shell/viewing.h \
	src/shell/commands/drive/autoscale.c src/shell/commands/drive/clock.c \
	src/shell/commands/drive/fault.c src/shell/commands/drive/fault.h \
	src/shell/commands/drive/live.c src/shell/commands/drive/lua.c \
	src/shell/commands/drive/narration.c src/shell/commands/drive/narration.h \
	src/shell/commands/drive/orders.c src/shell/commands/drive/orders.h \
	src/shell/commands/drive/pool.c src/shell/commands/drive/pool.h \
	src/shell/commands/drive/requests.c src/shell/commands/drive/requests.h \
	src/shell/commands/drive/scenario.c src/shell/commands/drive/schedule.c \
	src/shell/commands/drive/settings.c src/shell/commands/drive/settings.h \
	src/shell/commands/drive/traffic.c src/shell/commands/drive/traffic.h \
	src/shell/commands/drive/traffic_advice.c src/shell/commands/drive/traffic_advice.h \
	src/shell/commands/import/fit.c src/shell/commands/import/fit_match.c \
	src/shell/commands/import/fit_match.h src/shell/commands/import/fit_pool.c \
	src/shell/commands/import/fit_pool.h src/shell/commands/import/fit_story.c \
	src/shell/commands/import/fit_story.h src/shell/commands/import/held_file.c \
	src/shell/commands/import/held_file.h src/shell/commands/import/import.c \
	src/shell/commands/import/import_summary.c src/shell/commands/import/import_summary.h \
	src/shell/commands/import/log_intake.c src/shell/commands/import/log_intake.h \
	src/shell/commands/import/log_kinds.c src/shell/commands/import/log_kinds.h \
	src/shell/commands/import/log_options.c src/shell/commands/import/log_skips.c \
	src/shell/commands/import/log_skips.h src/shell/commands/import/rates_intake.c \
	src/shell/commands/import/rates_intake.h src/shell/commands/import/replay.c \
	src/shell/commands/look/keys.c src/shell/commands/look/levels.c \
	src/shell/commands/look/play.c src/shell/commands/look/play.h \
	src/shell/commands/look/plot.c src/shell/commands/look/plot_log.c \
	src/shell/commands/look/plot_log.h src/shell/commands/look/plot_order.c \
	src/shell/commands/look/plot_order.h src/shell/commands/look/stats.c \
	src/shell/commands/look/stats_classes.c src/shell/commands/look/stats_classes.h \
	src/shell/commands/look/stats_windows.c src/shell/commands/look/stats_windows.h \
	src/shell/commands/look/status.c src/shell/commands/look/status.h \
	src/shell/commands/look/status_notes.c src/shell/commands/look/status_notes.h \
	src/shell/commands/look/why.c src/shell/commands/look/why.h \
	src/shell/commands/scripts/expect.c src/shell/commands/scripts/scripts.c \
	src/shell/commands/scripts/subject.c src/shell/commands/scripts/subject.h \
	src/shell/commands/scripts/undo.c \
	src/shell/commands/search/audit.c src/shell/commands/search/audit_report.c \
	src/shell/commands/search/audit_report.h src/shell/commands/search/compare.c \
	src/shell/commands/search/compare.h src/shell/commands/search/compare_keys.c \
	src/shell/commands/search/compare_table.c src/shell/commands/search/compare_table.h \
	src/shell/commands/search/compare_warnings.c src/shell/commands/search/compare_warnings.h \
	src/shell/commands/search/configs.c src/shell/commands/search/configs.h \
	src/shell/commands/search/last_comparison.c src/shell/commands/search/last_comparison.h \
	src/shell/commands/search/leaderboard.c src/shell/commands/search/leaderboard.h \
	src/shell/commands/search/max.c src/shell/commands/search/rekeying.c \
	src/shell/commands/search/rekeying.h src/shell/commands/search/rerun.c \
	src/shell/commands/search/searches.c src/shell/commands/search/searches.h \
	src/shell/commands/search/size.c \
	src/shell/commands/teach/ask.c src/shell/commands/teach/check.c \
	src/shell/commands/teach/check.h src/shell/commands/teach/help.c \
	src/shell/commands/teach/help.h src/shell/commands/teach/help_synonyms.c \
	src/shell/commands/teach/help_synonyms.h src/shell/commands/teach/lesson.c \
	src/shell/commands/teach/lesson.h \
	src/study/explain/reason.c src/study/explain/reason.h src/study/explain/scene.c \
	src/study/explain/scene.h src/study/explain/story.c src/study/explain/story.h \
	src/study/explain/why.c src/study/explain/why.h \
	src/study/findings/finding_table.c src/study/findings/findings.c \
	src/study/findings/findings.h src/study/findings/steadiness.c \
	src/study/findings/steadiness.h \
	src/study/measure/class_figures.c src/study/measure/class_figures.h \
	src/study/measure/columns.c src/study/measure/columns.h src/study/measure/figure_ranges.c \
	src/study/measure/figure_ranges.h src/study/measure/figure_table.c \
	src/study/measure/figures.c src/study/measure/figures.h src/study/measure/formulas.c \
	src/study/measure/formulas.h src/study/measure/incidents.c src/study/measure/incidents.h \
	src/study/measure/keys.c src/study/measure/keys.h src/study/measure/loads.c \
	src/study/measure/loads.h src/study/measure/log_samples.c src/study/measure/log_samples.h \
	src/study/measure/means.c src/study/measure/means.h src/study/measure/range_cells.c \
	src/study/measure/range_cells.h src/study/measure/student.c src/study/measure/student.h \
	src/study/measure/theory.c src/study/measure/theory.h src/study/measure/window_times.c \
	src/study/measure/window_times.h src/study/measure/windows.c src/study/measure/windows.h \
	src/study/plot/credits.c src/study/plot/credits.h src/study/plot/plot.c \
	src/study/plot/plot.h src/study/plot/plot_incidents.c src/study/plot/plot_log.c \
	src/study/plot/plot_log.h src/study/plot/plot_over.c src/study/plot/plot_parts.h \
	src/study/plot/plot_ring.c src/study/plot/plot_ring.h src/study/plot/plot_rows.c \
	src/study/plot/timeline.c src/study/plot/timeline.h src/study/plot/timeline_stays.c \
	src/study/plot/timeline_stays.h \
	src/study/search/assess.c src/study/search/bisection.c src/study/search/bisection.h \
	src/study/search/bounds.c src/study/search/bounds.h src/study/search/compare.c \
	src/study/search/compare.h src/study/search/foresight.c src/study/search/foresight.h \
	src/study/search/max.c src/study/search/max.h src/study/search/parting.c \
	src/study/search/placements.c src/study/search/placements.h src/study/search/ranking.c \
	src/study/search/ranking.h src/study/search/side_by_side.c src/study/search/size.c \
	src/study/search/size.h src/study/search/standings.c src/study/search/standings.h \
	src/study/search/sweep.c src/study/search/sweep.h src/study/search/trials.c \
	src/study/search/trials.h \
	src/teach/answers.c src/teach/answers.h src/teach/embedded.h src/teach/lessons.c \
	src/teach/lessons.h src/teach/quiz.c src/teach/quiz.h src/teach/quiz_paper.c \
	src/teach/quiz_paper.h src/teach/quiz_round.c src/teach/quiz_round.h \
	src/teach/quiz_rules.c src/teach/quiz_rules.h src/teach/quiz_timed.c \
	src/teach/quiz_timed.h src/teach/starter.c src/teach/starter.h \
	src/teach/check/account.c src/teach/check/account.h src/teach/check/answer.c \
	src/teach/check/answer.h src/teach/check/cases.h src/teach/check/check.c \
	src/teach/check/check.h src/teach/check/child.c src/teach/check/child.h \
	src/teach/check/diagnosis.c src/teach/check/diagnosis.h src/teach/check/edge_cases.c \
	src/teach/check/exercise.c src/teach/check/exercise.h src/teach/check/model.c \
	src/teach/check/model.h src/teach/check/own_case.c src/teach/check/random_cases.c \
	src/teach/check/shrink.c src/teach/check/shrink.h src/teach/check/trial.c \
	src/teach/check/trial.h \
	src/import/fit/estimate/error_spells.c src/import/fit/estimate/estimate.c \
	src/import/fit/estimate/estimate.h src/import/fit/estimate/hard_spells.c \
	src/import/fit/estimate/levels.c src/import/fit/estimate/runs.c \
	src/import/fit/estimate/runs.h src/import/fit/estimate/silences.c \
	src/import/fit/estimate/slow_spells.c src/import/fit/estimate/speeds.c \
	src/import/fit/estimate/spell_ends.c src/import/fit/estimate/workers.c \
	src/study/audit/audit.c src/study/audit/audit.h src/study/audit/cures.c \
	src/study/audit/cures.h src/study/audit/patient.c src/study/audit/patient.h \
	src/study/audit/troubles.c src/study/audit/troubles.h \
	src/report/html/fragment.c src/report/html/fragment.h src/report/html/frame.c \
	src/report/html/page.c src/report/html/page.h src/report/html/style_sheet.c \
	src/report/html/style_sheet.h src/report/html/tables.c

# Lessons and starter programs are compiled in. These paths are below src/teach.
embedded = \
	lessons/1-ties.lb lessons/2-stickiness.lb lessons/3-shutdown.lb lessons/4-levels.lb \
	lessons/5-erlang.lb lessons/6-two-choices.lb lessons/7-ring.lb lessons/8-rollout.lb \
	lessons/9-queues.lb lessons/10-fast-failure.lb lessons/11-retries.lb \
	lessons/12-balancers.lb lessons/13-own-policy.lb lessons/14-autoscaling.lb \
	lessons/15-shedding.lb \
	starters/connections.c.in starters/connections.cpp.in starters/connections.java.in \
	starters/connections.py.in starters/dispatch.c.in starters/dispatch.cpp.in \
	starters/dispatch.java.in starters/dispatch.py.in starters/jupyter.c.in \
	starters/jupyter.cpp.in starters/jupyter.java.in starters/jupyter.py.in \
	starters/policy.lua.in
embedded_paths = $(embedded:%=src/teach/%)

embedded.c: src/teach/embed.sh $(embedded_paths) Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/teach/embed.sh $(srcdir)/src/teach $(embedded) >$@.tmp
	$(AM_V_at)mv $@.tmp $@

CLEANFILES = embedded.c page.tmp

# The manual

dist_man_MANS = man/lbsh.1 man/lbsh.7 man/lbsh-check.7 man/lbsh-import.7 man/lbsh-lua.7 \
	man/lbsh-audit.7 man/lbsh-proxies.7
dist_doc_DATA = man/NEWS
examplesdir = $(docdir)/examples
dist_examples_DATA = \
	man/examples/access.log man/examples/picture.lb man/examples/picture.svg \
	man/examples/race.lb man/examples/rollout.lb man/examples/size.lb \
	man/examples/storm.lb man/examples/storm.svg man/examples/tour.lb
incidentdir = $(examplesdir)/incident
dist_incident_DATA = \
	man/examples/incident/access.log.gz man/examples/incident/check.lb \
	man/examples/incident/haproxy.cfg man/examples/incident/incident.lb \
	man/examples/incident/incident.svg man/examples/incident/proposed.cfg
coursedir = $(examplesdir)/course
dist_course_DATA = \
	man/examples/course/1-mixed-speeds.lb man/examples/course/2-slow-spell.lb \
	man/examples/course/3-fast-failure.lb man/examples/course/4-many-balancers.lb \
	man/examples/course/5-hot-keys.lb man/examples/course/6-rollout.lb
policiesdir = $(examplesdir)/policies
dist_policies_DATA = \
	man/examples/policies/idle-first.lua man/examples/policies/jump.lua \
	man/examples/policies/probing.lua man/examples/policies/rendezvous.lua

# The pages are kept with their generated parts in them, so installing needs no generator.
generator = man/generator/generate$(EXEEXT)
check_PROGRAMS = man/generator/generate
man_generator_generate_SOURCES = man/generator/main.c man/generator/parts.c man/generator/parts.h \
	man/generator/roff.c man/generator/roff.h
man_generator_generate_LDADD = liblbsh.a

.PHONY: manual
manual: $(generator)
	$(AM_V_GEN)for page in $(dist_man_MANS); do \
		./$(generator) <$(srcdir)/$$page >page.tmp || exit 1; \
		cmp -s page.tmp $(srcdir)/$$page || cp page.tmp $(srcdir)/$$page || exit 1; \
	done; rm page.tmp

# Tests

unit_sources = \
	tests/unit/check.c tests/unit/check.h \
	tests/unit/base/test_containers.c tests/unit/base/test_pairing.c \
	tests/unit/base/test_parallel.c tests/unit/base/test_random.c tests/unit/base/test_sort.c \
	tests/unit/base/test_text.c tests/unit/base/test_utf8.c \
	tests/unit/core/dice.c tests/unit/core/dice.h tests/unit/core/invariants.c \
	tests/unit/core/invariants.h tests/unit/core/invariants_queue.c tests/unit/core/lockstep.c \
	tests/unit/core/lockstep.h tests/unit/core/model.c tests/unit/core/model.h \
	tests/unit/core/model_balancers.c tests/unit/core/model_beliefs.c \
	tests/unit/core/model_clients.c tests/unit/core/model_figures.c \
	tests/unit/core/model_figures.h tests/unit/core/model_parts.h \
	tests/unit/core/model_scaler.c tests/unit/core/model_servers.c \
	tests/unit/core/model_settings.c tests/unit/core/product.c tests/unit/core/product.h \
	tests/unit/core/step.c tests/unit/core/step.h tests/unit/core/test_haproxy_turns.c \
	tests/unit/core/test_levels.c tests/unit/core/test_maglev.c tests/unit/core/test_medley.c \
	tests/unit/core/test_model.c tests/unit/core/test_policy_hooks.c \
	tests/unit/core/test_recovery.c tests/unit/core/test_schedule.c \
	tests/unit/core/test_settings.c tests/unit/core/test_sharing.c \
	tests/unit/core/test_standstill.c tests/unit/core/test_traffic.c \
	tests/unit/import/test_config.c tests/unit/import/test_trace.c \
	tests/unit/import/test_trace.h tests/unit/import/test_trace_formats.c \
	tests/unit/import/test_trace_kinds.c tests/unit/import/test_trace_proxies.c \
	tests/unit/import/test_trace_tables.c tests/unit/import/test_trace_times.c \
	tests/unit/input/test_lines.c tests/unit/input/test_words.c \
	tests/unit/live/test_viewer.c \
	tests/unit/problem/test_reader.c tests/unit/problem/test_tokens.c \
	tests/unit/report/test_chart_limits.c tests/unit/report/test_chart_scale.c \
	tests/unit/report/test_chart_svg.c tests/unit/report/test_chart_terminal.c \
	tests/unit/report/test_table.c \
	tests/unit/scenario/test_journal.c tests/unit/scenario/test_options.c \
	tests/unit/shell/allocation_steps.h tests/unit/shell/test_allocation.c \
	tests/unit/shell/test_checkpoint.c tests/unit/shell/test_complete.c \
	tests/unit/shell/test_imported.c tests/unit/shell/test_poor_fit.c \
	tests/unit/shell/test_waypoints.c \
	tests/unit/study/test_class_figures.c tests/unit/study/test_columns.c \
	tests/unit/study/test_student.c tests/unit/study/test_sweep.c \
	tests/unit/study/test_theory.c \
	tests/unit/teach/test_check_cases.c tests/unit/teach/test_check_program.c

python_tests = \
	tests/checker/test_checker.py tests/manual/test_manual.py tests/conform/test_conform.py \
	tests/scripts/test_proxies.py tests/scripts/test_overload.py tests/scripts/test_threads.py \
	tests/scripts/test_class_figures.py tests/scripts/test_ranges.py \
	tests/scripts/test_config_key.py tests/scripts/test_plot_log.py \
	tests/incidents/test_incidents.py tests/incidents/test_spells.py \
	tests/scripts/test_audit.py \
	tests/scripts/test_loose_ends.py tests/scripts/test_compare.py tests/scripts/test_docs.py \
	tests/scripts/test_expected.py tests/scripts/test_figures.py tests/scripts/test_leaks.py \
	tests/scripts/test_errors.py tests/scripts/test_explore.py tests/scripts/test_faults.py \
	tests/scripts/test_fit.py tests/scripts/test_forms.py tests/scripts/test_handouts.py \
	tests/scripts/test_import.py \
	tests/scripts/test_in_play.py tests/scripts/test_keys.py tests/scripts/test_known.py \
	tests/scripts/test_lessons.py tests/scripts/test_lua.py tests/scripts/test_pitfalls.py \
	tests/scripts/test_plot.py tests/scripts/test_plot_timeline.py \
	tests/scripts/test_policies.py tests/scripts/test_released.py tests/scripts/test_replay.py \
	tests/scripts/test_rerun.py tests/scripts/test_retries.py tests/scripts/test_rollout.py \
	tests/scripts/test_rules.py tests/scripts/test_saved.py tests/scripts/test_scenario.py \
	tests/scripts/test_searches.py tests/scripts/test_theory.py tests/scripts/test_time.py \
	tests/scripts/test_verdicts.py tests/scripts/test_what_if.py tests/scripts/test_findings.py \
	tests/scripts/test_html.py \
	tests/scripts/test_html.py \
	tests/scripts/test_windows.py tests/scripts/test_rates.py \
	tests/terminal/test_editing.py tests/terminal/test_marks.py tests/terminal/test_prompt.py \
	tests/terminal/test_live.py tests/terminal/test_teaching.py tests/scripts/test_demand.py

if HAVE_CUNIT
unit_tests = tests/unit/test_allocation.py tests/unit/run$(EXEEXT)
check_PROGRAMS += tests/unit/run
tests_unit_run_SOURCES = $(unit_sources)
tests_unit_run_LDADD = libterminal.a liblbsh.a $(CUNIT_LIBS)
else
check-local:
	@echo "The unit tests need CUnit (libcunit1-dev); install it and configure again." >&2; exit 1
endif

TESTS = $(unit_tests) $(python_tests)
TEST_EXTENSIONS = .py
# Automake has no time-out of its own.
LOG_COMPILER = $(PYTHON) $(srcdir)/tests/limit.py
PY_LOG_COMPILER = $(LOG_COMPILER) $(PYTHON) -B
AM_TESTS_ENVIRONMENT = LBSH='$(abs_builddir)/lbsh'; PYTHONPATH='$(abs_srcdir)/tests'; \
	export LBSH PYTHONPATH;

# For use between commits: all but the slowest tests, on every core.
slow_tests = tests/unit/test_allocation.py tests/checker/test_checker.py tests/scripts/test_theory.py \
	tests/scripts/test_known.py tests/scripts/test_lessons.py tests/scripts/test_released.py

.PHONY: quick
quick:
	@$(MAKE) $(AM_MAKEFLAGS) --no-print-directory -j"$$(getconf _NPROCESSORS_ONLN)" check \
		VERBOSE=1 TESTS='$(filter-out $(slow_tests),$(TESTS))'

# Benchmarks, runs of the real programs, and fuzzing; see tests/bench/README.md and src/README.md.

.PHONY: bench conform fuzz
bench: lbsh$(EXEEXT)
	$(PYTHON) -B $(srcdir)/tests/bench/bench.py --lbsh ./lbsh --work bench-work $(BENCH)

# CONFORM takes the options of record.py, as in CONFORM='--seeds 200 --extra streams'.
conform: lbsh$(EXEEXT)
	$(srcdir)/bootstrap packages haproxy nginx-light
	rm -rf conform-work
	PATH="$$PATH:/usr/sbin" $(PYTHON) -B $(srcdir)/tests/conform/record.py conform-work \
		--lbsh ./lbsh $(CONFORM)

FUZZ_RUNS = 100000
FUZZ_SEED = 0
fuzz:
	$(SHELL) $(srcdir)/tests/fuzz/run.sh $(srcdir) fuzz-work $(FUZZ_RUNS) $(FUZZ_SEED) \
		$(FUZZ_TARGETS)

clean-local:
	rm -rf bench-work conform-work fuzz-work

EXTRA_DIST = README.md man/live.svg bootstrap src/README.md src/teach/embed.sh $(embedded_paths) \
	tests/harness.py tests/limit.py tests/bench tests/checker tests/configs tests/conform \
	tests/fuzz tests/logs tests/unit/test_allocation.py src/web tests/web \
	tests/incidents tests/manual tests/recorded tests/scripts tests/terminal tests/timed

# Folders are taken whole, and a build in the source tree leaves its logs in them.
dist-hook:
	rm -f $(distdir)/tests/*/test_*.log $(distdir)/tests/*/test_*.trs
