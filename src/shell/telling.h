/* Tells findings to the user, whatever the format and wherever the result goes. A lesson's lines
 * get none, as it tells its own story. */
#ifndef LBSH_SHELL_TELLING_H
#define LBSH_SHELL_TELLING_H

#include "shell/shell.h"
#include "study/search/standings.h"

/* A finding without a test, in the words of the command that has met it. */
RARE void tell(struct shell *shell, enum finding_id id, const char *format, ...) PRINTF_LIKE(3);

/* The same about a line that has run earlier. */
RARE void tell_from(struct shell *shell, enum finding_id id, struct origin origin,
                    const char *text);

enum occasion {
    FOR_TABLE,   /* or a picture */
    FOR_VERDICT, /* of EXPECT, SIZE or MAX */
};

/* The findings of a run, in their own words. `where` names the case, as in " with 3 servers", and
 * `more` follows; each may be empty. */
void tell_findings(struct shell *shell, finding_set set, enum occasion occasion, const char *where,
                   const char *more);

/* Those of a comparison's rows, each with the rows that have it. */
void tell_rows(struct shell *shell, const struct comparison *comparison, finding_set wanted,
               enum occasion occasion);

/* The same below a ranked table, in few words: each only counts the table's rows that have it. */
void tell_ranked_rows(struct shell *shell, const struct comparison *comparison,
                      const struct standings *standings, finding_set wanted);

/* Those of the live scenario, for a result that shows it only as it stands, whatever its doubts. */
void tell_of_one_end(struct shell *shell, finding_set set, enum occasion occasion);

/* Those of a picture of `rows`, or with NULL of the live scenario. */
void tell_of_picture(struct shell *shell, const struct comparison *rows, finding_set set,
                     bool has_ranges);

/* Lets all that was said of this state be said again, for a command that measures anew. */
void tell_afresh(struct shell *shell);

/* As settings_write, for a message that must not depend on memory. A long list is cut short. */
struct settings_list {
    char text[400];
};
struct settings_list settings_list_of(struct setting_set set, const struct settings *settings);

/* That so many runs all came out the same. */
void tell_of_idle_runs(struct shell *shell, uint32_t runs);

/* That the settings of `late`, if any, came after the requests; `verb` is the command that would
 * take them as keys. `idle_key`, unless NULL, has had no effect for want of them. */
void tell_of_late_set(struct shell *shell, const struct setting_change *late, const char *verb,
                      const char *idle_key);

/* The same for the live scenario's figures. It reads the whole journal. */
void tell_of_live_late_set(struct shell *shell);

/* That the policy, if it hashes, does so alike in all runs. */
void tell_of_hashes(struct shell *shell, const struct policy *policy);

/* If scheduled changes have not fired, says that `command` leaves them out. A replay may end with
 * some where the live scenario has none: a larger pool takes longer to roll out. */
void tell_of_schedule(struct shell *shell, const char *command, uint32_t pending_in_replay);

/* The same where the live scenario's schedule says nothing of the replays'. */
void tell_of_replay_schedule(struct shell *shell, const char *command, uint32_t pending);

/* The same for the files of scenario=, which no command at the prompt can lengthen. */
void tell_of_file_schedule(struct shell *shell, const char *command, uint32_t pending);

/* If `word`, which was read as `value`, is a share of 1: that is all, where 1% was likely meant. */
void warn_of_bare_one(struct shell *shell, enum cell_kind kind, struct text word, double value);

#endif
