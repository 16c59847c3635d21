/* All that JavaScript may call; build.mk reads the names here, and session.ts has the other side.
 * A string that is returned is JSON, of the type in protocol.ts that is named, and is valid until
 * the next call. Items go to page_hear as they come. */
#ifndef LBSH_WEB_EXPORTS_H
#define LBSH_WEB_EXPORTS_H

#include <stddef.h>
#include <stdint.h>

/* First, and once. About, with the style sheet and without the examples. */
const char *web_open(void);

/* State. */
const char *web_run(const char *bytes, size_t length);
const char *web_leave(void);
const char *web_state(void);

/* {word, candidates, addsSpace, files}, for the line up to the cursor. */
const char *web_complete(const char *bytes, size_t length);

/* A string or null. */
const char *web_script(void);

/* Strings: the commands of the reports since the scenario last changed. */
const char *web_reports(void);

/* ViewUpdate. Times are in seconds; `action` is an enum viewer_action. */
const char *web_pool(void);
const char *web_tick(double elapsed);
const char *web_act(int32_t action);
const char *web_choose(int32_t server);
const char *web_set_speed(double speed);
const char *web_set_demand(double demand);
const char *web_seek(double time);

#endif
