/* ASK's pauses. With a person there, ASK pushes a prompt on top of the lesson. Commands run there
 * as usual; anything else is the answer, and then what they changed is taken back, so that the
 * lesson goes on from where it stood. */
#ifndef LBSH_SHELL_PAUSE_H
#define LBSH_SHELL_PAUSE_H

#include "report/table.h"
#include "shell/source.h"

struct shell;
struct prompt_text;

/* What a student is to predict: a figure, or else the next decision. */
struct question {
    bool is_figure;
    struct shown name;
    enum cell_kind kind;
    double value;
    double tolerance;
};

struct pause {
    struct source *prompt; /* NULL unless paused */
    struct source *lesson; /* the source that has asked, while it runs */
    uint64_t position;     /* in the journal, when the pause began */
    struct question question;
    bool answered;
    double answer; /* a server's number, or -1 for none */
    uint32_t asked;
    uint32_t right;
};

/* Pauses for an answer, or without a person goes straight on. The question has been shown,
 * and comes from a script while nothing is paused. */
bool pause_ask(struct shell *shell, const struct question *question, struct error *error);

/* Ends the lesson that is paused, at its next line. False if there is none. */
bool pause_abandon(struct shell *shell);

/* The rest is for the loop. */
struct prompt_text pause_prompt(const struct shell *shell);
bool pause_take_answer(struct shell *shell, struct text typed);
bool pause_resume(struct shell *shell, struct error *error);
bool pause_judge(struct shell *shell, struct error *error);
void pause_leave_source(struct shell *shell);

#endif
