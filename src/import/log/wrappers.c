#include "import/log/wrappers.h"

#include "base/cursor.h"

#define ISO "\\d{4}-\\d\\d-\\d\\dT[\\d:.,]++(?:Z|[-+][\\d:]++)"

static const char prefix[] =
    "^(?|<\\d++>1 (?:\\S++ ){5}(?:-|(?:\\[[^]]*+\\])++) " /* RFC 5424 */
    "|(?:<\\d++>)?(?:\\w{3} [ \\d]?\\d [\\d:.]++|" ISO
    "|\\[ *+[\\d.]++\\]) " /* RFC 3164, journald */
    "(?:[^\\s{\"#]++ ){0,2}?[^\\s{\"#]+?: "
    "|[^{\"]*?: (?=\\{\\s*+\")" /* any other, before JSON */
    "|(?:<\\d++>)?(?:\\[pod/\\S++ |(?:\x1b\\[[\\d;]++m)?[\\w.-]++ ++\\| ?(?:\x1b\\[0m ?)?)?(?:" ISO
    " )?)(.*)"; /* kubectl, docker logs */

void wrappers_free(struct wrappers *wrappers)
{
    regex_free(&wrappers->prefix);
    buffer_free(&wrappers->message);
    buffer_free(&wrappers->time);
}

static struct text member(struct json_object *object, const char *key)
{
    struct json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, json_type_string) ? text_of(json_object_get_string(value))
                                                        : TEXT("");
}

/* Both Docker and CRI cut a long line into pieces. */
static void add_piece(struct wrappers *wrappers, struct text piece, struct text time, bool partial)
{
    if (!wrappers->partial)
        wrappers->message.length = 0;
    wrappers->time.length = 0;
    buffer_add(&wrappers->message, piece);
    buffer_add(&wrappers->time, time);
    wrappers->partial = partial && wrappers->message.length < LINE_MAX_BYTES;
}

static bool open_object(struct wrappers *wrappers, struct json_object *object)
{
    enum { DOCKER_MEMBERS = 4, DOCKER_PIECE = 16000 };
    struct text message = member(object, "log");
    if (message.length > 0 && json_object_object_length(object) <= DOCKER_MEMBERS &&
        (text_ends_with(message, "\n") || member(object, "stream").length > 0)) {
        const bool partial = message.length >= DOCKER_PIECE && !text_ends_with(message, "\n");
        message.length -= text_ends_with(message, "\n");
        message.length -= text_ends_with(message, "\r");
        add_piece(wrappers, message, member(object, "time"), partial);
        return true;
    }
    message = member(object, "MESSAGE");
    const bool journal = member(object, "__CURSOR").length +
                             member(object, "__REALTIME_TIMESTAMP").length +
                             member(object, "SYSLOG_IDENTIFIER").length >
                         0;
    if (journal)
        add_piece(wrappers, message, TEXT(""), false);
    return journal;
}

bool wrappers_open(struct wrappers *wrappers, struct json_reader *json, struct text *line,
                   struct text *time, struct error *error)
{
    enum { SHORTEST_TIME = sizeof "2026-03-04T10:00:00Z" - 1 };
    struct text rest = *line;
    *time = rest;
    bool wrapped = false;
    if (!wrappers->prefix.code && !regex_compile(&wrappers->prefix, text_of(prefix), error))
        return false;
    if (cursor_at(rest, '{') &&
        (text_mentions(rest, "\"log\"") || text_mentions(rest, "\"MESSAGE\""))) {
        struct json_object *object = NULL;
        if (!json_reader_take(json, &rest, &object, error))
            return false;
        wrapped = object && open_object(wrappers, object);
        json_object_put(object);
    } else if (rest.length > SHORTEST_TIME && rest.bytes[sizeof "2026-03-04" - 1] == 'T') {
        const struct text first = cursor_take_word(&rest);
        wrapped = text_among(cursor_take_word(&rest), "stdout stderr") &&
                  (cursor_at(rest, 'F') || cursor_at(rest, 'P'));
        if (wrapped)
            add_piece(wrappers, text_after(rest, LESSER(rest.length, 2U)), first,
                      cursor_at(rest, 'P'));
    }
    wrappers->partial &= wrapped;
    if (wrapped) {
        *line = buffer_text(&wrappers->message);
        *time = buffer_text(&wrappers->time);
    }
    return !(wrappers->message.failed || wrappers->time.failed) || FAIL_MEMORY(error);
}

struct text wrappers_strip(struct wrappers *wrappers, struct text line)
{
    return regex_match(&wrappers->prefix, line) ? regex_group(&wrappers->prefix, 1) : line;
}
