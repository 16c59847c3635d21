/* ASK's pauses. With a person there, ASK pushes a prompt on top of the lesson. Commands run there
 * as usual; anything else is the answer, and then what they changed is taken back, so that the
 * lesson goes on from where it stood. */
#ifndef LBSH_SHELL_PAUSE_H
#define LBSH_SHELL_PAUSE_H

#include "scenario/entry.h"
#include "shell/source.h"
#include "teach/answers.h"

struct shell;
struct prompt_text;

/* How the shell shows things. The journal does not hold these, so UNDO cannot bring them back. */
struct habits {
    enum format format;
    bool explain;
    bool watch;
    bool quiet;
    uint32_t key_count;
};

struct pause {
    struct source *prompt; /* NULL unless paused */
    uint64_t position;     /* in the journal, when the pause began */
    uint32_t key_count;    /* likewise */
    struct question question;
    bool open; /* it has been put, and waits for what will judge it */
    bool answered;
    struct given_answer answer;

    struct source *scored; /* the lesson or script that has asked, while it runs */
    uint32_t judged;
    uint32_t right;

    /* Each of these notes is given once in a shell. */
    bool told_how;
    bool told_of_undo;

    struct source *outermost_lesson; /* NULL unless one runs */
    struct habits habits;            /* from before it */
    struct preferences own;          /* likewise */
};

/* The innermost source is a lesson that has just been pushed. Until it is left, a person sees it
 * as plain text; then the shell's habits and the user's own settings are as before. */
void pause_begin_lesson(struct shell *shell);

/* Whether somebody sees the questions and can answer them. */
bool pause_is_attended(const struct shell *shell);

/* Gives up on a question that nothing has come to judge, which is then not counted. */
void pause_stop_waiting(struct shell *shell);

/* Pauses for an answer, or unattended goes straight on. The question has been shown, and comes
 * from a script while nothing is paused or waited for. */
bool pause_ask(struct shell *shell, const struct question *question, struct error *error);

/* Ends the lesson that is paused, at its next line. False if there is none. */
bool pause_abandon(struct shell *shell);

/* Whether what was typed at the innermost prompt is meant as an answer, and not as a command. */
bool pause_is_answer(struct shell *shell, struct text typed);

/* Goes on with the answer that the prompt holds. If it cannot be one, the pause stays. */
bool pause_resume(struct shell *shell, struct error *error);

/* For QUIT. At a pause it ends only the lesson, and says so; elsewhere this returns false. */
bool pause_quit(struct shell *shell);

/* COMPARE has shown its table, and the shell holds the comparison. */
bool pause_judge_comparison(struct shell *shell, struct error *error);

/* The rest is for the loop. */

/* The prompt of a pause, or else the usual one. */
struct prompt_text pause_prompt(const struct shell *shell);

/* The log has seen the decision that the open question was about. Gives the verdict, and WHY after
 * a wrong answer. */
bool pause_judge(struct shell *shell, struct error *error);

/* The innermost source is about to be popped. If it was a lesson, gives the score and brings the
 * user's settings back. */
void pause_leave_source(struct shell *shell);

#endif
