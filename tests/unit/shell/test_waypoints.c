/* WHY tells the same from a waypoint as from the scenario's start. */
#include "scenario/waypoints.h"
#include "shell/loop.h"
#include "study/explain/why.h"
#include "terminal/console.h"
#include "unit/check.h"

#include <fcntl.h>
#include <unistd.h>

static void write_answer(struct shell *shell, struct why_question question, struct buffer *out)
{
    struct why_answer answer = {0};
    struct replay scenario;
    struct error error;
    CHECK(shell_scenario(shell, &scenario, &error) &&
          why_ask(&scenario, &question, &answer, &error) && answer.found);
    buffer_add(out, buffer_text(&answer.before));
    table_write_csv(&answer.scene, out);
    buffer_add(out, buffer_text(&answer.after));
    why_answer_free(&answer);
}

static void check_question(struct shell *shell, struct text id, uint64_t serial)
{
    struct buffer from_start = {0};
    struct buffer from_waypoint = {0};
    write_answer(shell, (struct why_question){id, serial, &shell->files, NULL}, &from_start);
    write_answer(shell,
                 (struct why_question){id, serial, &shell->files, shell->simulation.waypoints},
                 &from_waypoint);
    CHECK_TEXT(buffer_text(&from_waypoint), buffer_string(&from_start));
    buffer_free(&from_start);
    buffer_free(&from_waypoint);
}

static struct console console;

static struct shell *shell_after(const char *text)
{
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    struct error error;
    console_init(&console, nowhere, nowhere);
    struct shell *shell = shell_new(&console.host, RULES_RESTART, false, &error);
    if (shell) {
        loop_run_text(shell, text_of(text), false);
        CHECK_INT(shell->status, EXIT_FINE);
        output_flush(&console.host.out);
    }
    close(nowhere);
    return shell;
}

static void check_scenario(const char *text)
{
    struct shell *shell = shell_after(text);
    REQUIRE(shell != NULL);
    const struct simulation *last =
        waypoints_find(shell->simulation.waypoints, UINT64_MAX, UINT64_MAX);
    if (CHECK(last != NULL && last->streams_run == 1)) {
        const uint64_t first_after = core_census(last->core).requests;
        check_question(shell, TEXT(""), first_after - 1);
        check_question(shell, TEXT(""), first_after);
        check_question(shell, TEXT(""), core_tally(shell_core(shell))->last_failed);
        check_question(shell, TEXT("late"), 0);
    }
    shell_free(shell);
}

#define SCENARIO                                                                                   \
    "SERVERS 6\nSET workers=2 timeout=1s retries=2 policy=two-choices\n"                           \
    "TRAFFIC 100 rate=50 duration=exp(100ms)\nAT 2900 FAULT 1 hang\nAT 2950 SHUTDOWN 2\n"          \
    "TRAFFIC 150000 rate=50 duration=exp(100ms)\nCONNECT late o1\nWAIT 1m\n"

TEST(waypoints, why_is_the_same_from_one)
{
    check_scenario(SCENARIO);
}

TEST(waypoints, a_scenario_that_is_run_again_has_its_own)
{
    check_scenario(SCENARIO "RERUN policy=least-conn");
    check_scenario(SCENARIO "SERVERS 1\nUNDO");
}

TEST(waypoints, none_is_taken_of_a_large_table_of_objects_or_of_many_clients)
{
    static const char *const large[] = {
        "SERVERS 4\nTRAFFIC 200000 rate=50 duration=exp(100ms) objects=200000 skew=1",
        "SERVERS 4\nTRAFFIC 200000 clients=20000 think=exp(400s) duration=exp(100ms)"};
    for (size_t i = 0; i < COUNT_OF(large); i++) {
        struct shell *shell = shell_after(large[i]);
        REQUIRE(shell != NULL);
        CHECK(shell->simulation.waypoints == NULL);
        shell_free(shell);
    }
}

TEST(waypoints, why_listens_on_while_a_server_has_an_abandoned_try)
{
    struct shell *shell = shell_after(
        "SERVERS 4\nSET workers=1 timeout=1\nTRAFFIC 20000 rate=50 duration=exp(100ms)");
    struct buffer answer = {0};
    REQUIRE(shell != NULL);
    write_answer(shell, (struct why_question){TEXT(""), 5000, &shell->files, NULL}, &answer);
    CHECK(text_ends_with(buffer_text(&answer), "ended on server 0, with nobody waiting for it\n"));
    buffer_free(&answer);
    shell_free(shell);
}
