#include "import/log/formats.h"

#include "base/cursor.h"

/* The pieces of the patterns. A prefix, such as syslog's, may have brackets of its own. */
#define PREFIX "[^[]*+(?:\\[[^[]*+){0,20}?"
#define DATE "\\d\\d?/[A-Za-z]++/\\d{4}:[^]]{1,40}+"
#define ANY_DATE "(?:" DATE "|\\d{4}-?\\d\\d-?\\d\\dT[^]]{1,40}+)"
#define WITHIN "[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+"
#define QUOTED "\"" WITHIN "\""
#define CLIENT                                                                                     \
    "^(?=(?|(?:\\S*+\\s++){0,20}?(?<client>\\S++) - \\S++ "                                        \
    "\\[\\d|(?:[^\\s\"]*+\\s++){0,20}?(?<client>\\S++) - |\\s*+(?<client>\\S*+)))"
#define COMMON_LOG                                                                                 \
    CLIENT PREFIX "\\[(?<start>" DATE ")\\] \"(?<request>" WITHIN ")\" (?<status>\\S++) \\S++ "
#define ENVOY                                                                                      \
    "^" PREFIX "\\[(?<start>\\d{4}-[^]]{1,40}+)\\] \"(?<request>[^\"]*+)\" (?<status>\\d++) "      \
    "(?<flags>[-A-Z,]++) .{0,999}?(?<!\\S)\\d++ \\d++ (?<duration_ms>\\d++|-) "                    \
    "(?<first_byte_ms>\\d++|-) \"(?<forwarded_for>[^\"]*+)\" \".{0,999}?\" \"[^\"]*+\" "           \
    "\"(?<authority>[^\"]*+)\" \"(?<server>[^\"]*+)\""
#define TIMER "[-+]?+\\d++"
#define QUEUE "(?<queue_ms>" TIMER ")"
#define TOTAL "(?<duration_ms>" TIMER ")"
#define CONNECT "(?:(?<failed>-1)|(?<connect_ms>\\d++))"
#define ANSWER "(?<answer_ms>" TIMER ")"

/* A member's name or a label, but not prose such as "code: 503". */
#define KEY(names) "(?<![a-z])(?:" names ")(?:\"\\s*+:\\s*+|[:=](?! ))\"?"
#define HAS(names, value) "(?=.*?" KEY(names) value ")"
#define HAS_DURATION                                                                               \
    HAS("(?:(?:origin)?duration|latency|elapsed|re(?:q|quest|sponse)_?time|rt|t[at])(?:_?[mun]?s|" \
        "_microsec)?",                                                                             \
        "\\d")
#define HAS_STATUS HAS("(?:downstream)?status(?:_?code)?|code", "\\d{1,3}\\b")
#define HAS_TARGET HAS("(?:request)?(?:ur[il]|path|method)|req", "")
#define HAS_TIME HAS("start(?:utc|local)?|time(?:stamp)?|ts|msec|date", "[[\\d]")

/* clang-format off */
const char request_likeness[] =
    "(?<!request: )\"[A-Z]{3,10} \\S++ HTTP/\\d" /* but not in nginx's error log */
    "|\\[(?:\\d\\d?/[A-Za-z]{3}/\\d{4}:[^]]{0,40}+|\\d{4}-\\d\\d-\\d\\dT[^]]{0,40}+)"
    "(?:\\] (?:\"|[^\\s:]++ (?:\\S++ )?[^\\s/]++/\\S*+(?: [-\\d]|$))|\\]?$)"
    "|REQUEST\\S{0,5}\t|http\\.log\\.access|<(?:httpS|s)ample |(?:^| )\\d{13}(?:\\d{6})?,\\d"
    /* Named fields. Caddy tells of a request that failed once more, as an error. */
    "|(?i)^(?!.*?\\bhttp\\.(?:log\\.error|handlers))"
    "(?:" HAS_STATUS "(?:" HAS_DURATION "|" HAS_TARGET ")"
    "|(?!" HAS("msg|message", "[a-z]") ")" HAS_DURATION "(?:" HAS_TARGET "|" HAS_TIME "))";
/* clang-format on */

#define SAMPLE_COMMON "192.0.2.1 - - [04/Mar/2026:10:00:01 +0000] \"GET /a HTTP/1.1\" 200 99 "
#define SAMPLE_ISO "2026-03-04T10:00:01.500Z"

static const struct line_rule haproxy_rules[] = {
    {SKIP_BAD_REQUEST, ROLE_PATH, "<BADREQ>", false},
    {SKIP_BAD_REQUEST, ROLE_PATH, "*\"<BADREQ>\"", false},
    {SKIP_NO_SERVER, ROLE_SERVER, "<NOSRV>", false},
    {SKIP_OWN_ANSWER, ROLE_SERVER, "<*", false}, /* <STATS>, <CACHE>, <lua.name> */
    {SKIP_UNFINISHED, ROLE_DURATION, "+*", false},
    {SKIP_NO_DURATION, ROLE_DURATION, "-1", false},
    {0}};
static const struct line_rule proxy_rules[] = {{SKIP_NO_SERVER, ROLE_SERVER, "-", false}, {0}};
static const struct line_rule caddy_rules[] = {
    {SKIP_NOT_A_REQUEST, ROLE_KIND, "http.log.access*", true}, {0}};
static const struct line_rule jmeter_rules[] = {
    {SKIP_PARENT, ROLE_KIND, "Number of samples in transaction*", false}, {0}};
static const struct line_rule k6_rules[] = {
    {SKIP_NOT_A_REQUEST, ROLE_KIND, "http_req_duration", true}, {0}};

#define HAPROXY_TEXT                                                                               \
    .fields = {[ROLE_MILLIS] = {.names = "millis"},                                                \
               [ROLE_FAILED] = {.names = "failed"},                                                \
               [ROLE_IDLE] = {.names = "first"},                                                   \
               [ROLE_PORT] = {.names = "port"},                                                    \
               [ROLE_PATH] = {.names = "rest"}},                                                   \
    .keeps_target = true, .rules = haproxy_rules
#define NGINX_FIELDS                                                                               \
    .yields = true,                                                                                \
    .fields = {[ROLE_END] = {.names = "msec timeiso8601 timelocal"},                               \
               [ROLE_DURATION] = {"requesttime", UNIT_SECOND},                                     \
               [ROLE_SERVER] = {.names = "upstreamaddr upstreamaddress upstreamhost upstream"}},   \
    .for_durations = "add $request_time to log_format", .for_fractions = "add $msec to log_format"

#define LTSV_FIELDS                                                                                \
    [ROLE_SERVER] = {.names = "server upstreamaddr upstreamhost upstream"},                        \
    [ROLE_PATH] = {.names = "uri requesturi req"}, [ROLE_CLIENT] = {.names = "remoteaddr host"}
#define W3C_FIELDS(unit)                                                                           \
    .fields = {[ROLE_END] = {.names = "time"},                                                     \
               [ROLE_DURATION] = {"timetaken", unit},                                              \
               [ROLE_SERVER] = {.names = "sip scomputername"},                                     \
               [ROLE_STATUS] = {.names = "scstatus"},                                              \
               [ROLE_PATH] = {.names = "csuristem csuri"},                                         \
               [ROLE_CLIENT] = {.names = "cip"}},                                                  \
    .for_durations = "add time-taken to the logged fields"

const struct log_format own_format = {.title = "pattern=",
                                      .keeps_target = true,
                                      .fields = {[ROLE_MILLIS] = {.names = "millis"},
                                                 [ROLE_FAILED] = {.names = "failed"},
                                                 [ROLE_IDLE] = {.names = "tq tqbefore"}},
                                      .rules = haproxy_rules};

const struct log_format log_formats[] = {
    {.names = "haproxy",
     .title = "HAProxy",
     .summary = "HAProxy: httplog, httpslog and tcplog, also as clf; JSON",
     .details =
         "JSON must have Ta or Tt. Three kinds of request are skipped: those that reached no "
         "server, those that the proxy answered itself, and those that logasap wrote before they "
         "ended. If syslog or the like has added a time with a zone, that corrects for summer "
         "time.\n"
         "%Tt includes the time for which a kept-alive connection was idle. That time (%Tq) is "
         "taken off. In httplog's layout %Tt looks like %Ta, so the requests of each connection "
         "decide which it is. duration=Tt or duration=Ta settles it. A warning asks for one of "
         "them when nothing else decides and the first timer is over a fifth of the time.\n"
         "On a kept-alive connection, clf has a request's milliseconds only in the next line. A "
         "warning counts the starts that are known only to the second.",
     .pattern =
         "\\[(?<client_and_port>)(?<start>" DATE ")\\]\\s++\\S++\\s++(?:\\S++\\s++)??"
         "(?<backend>[^ /[]*+)/(?<server>\\S*+)\\s++"
         "(?:(?:\\S++\\s++){1,3}?(?=[-+\\d/]++\\s++-?\\d++\\s))??" /* fields of one's own */
         "(?|(?<first>" TIMER ")/" QUEUE "/" CONNECT "/" ANSWER "/" TOTAL "\\s++(?<status>\\S*+)"
         "|()" QUEUE "/" CONNECT "/()" TOTAL "\\s)(?<rest>.*+)",
     .client_is_before = true,
     HAPROXY_TEXT,
     .local_time = true,
     .http_or_tcp = true,
     .sources = "start from the bracketed date",
     .durations = "the last timer",
     .for_durations = "log with 'option httplog' or 'option tcplog'",
     .for_fractions = "log the date with %tr or %t",
     .sample = "192.0.2.1:5000 [04/Mar/2026:10:00:01.500] www app/web1 0/0/0/250/250 200 99 -"},
    {.names = "haproxy",
     .title = "HAProxy CLF",
     .pattern =
         "^(?=[^\"]*+\"(TCP )?)" COMMON_LOG
         "\"[^\"]*+\" \"[^\"]*+\" (?<port>\\d++) (?<millis>\\d++) \"\\S++ \"(?<backend>[^\"]*+)\" "
         "\"(?<server>[^\"]*+)\" (?(1)" TIMER "|(?<first>" TIMER ")) " QUEUE " " CONNECT " "
         "(?(1)|" ANSWER " )" TOTAL " ", /* TCP has no Tr */
     HAPROXY_TEXT,
     .sources = "start from the bracketed date and %ms",
     .durations = "the last timer",
     .sample = SAMPLE_COMMON "\"\" \"\" 5000 500 \"www\" \"app\" \"web1\" 0 0 0 250 250 ---- 1"},
    {.names = "haproxy",
     .title = "HAProxy",
     .signs = {"=Ta =Tt", "=Tw =Tc =Tr =TR requestdate acceptdate"},
     .fields = {[ROLE_START] = {.names = "requestdate acceptdate =tr t"},
                [ROLE_DURATION] = {"ta tt", UNIT_MILLISECOND},
                [ROLE_QUEUE] = {"tw", UNIT_MILLISECOND},
                [ROLE_IDLE] = {.names = "tq ti"},
                [ROLE_BACKEND] = {.names = "backendname bename b"},
                [ROLE_SERVER] = {.names = "servername server srvname s"}},
     .rules = haproxy_rules,
     .keeps_target = true,
     .local_time = true,
     .sample = "{\"request_date\":\"04/Mar/2026:10:00:01.500\",\"Tw\":0,\"Ta\":250}"},

    {.names = "istio",
     .title = "Istio",
     .summary = "Istio: the default text; JSON",
     .pattern = ENVOY " (?<backend>\\S++) \\S++ \\S++ (?<client_and_port>\\S++)",
     .rules = proxy_rules,
     .sources = "start from %START_TIME%",
     .durations = "%DURATION%",
     .sample = "[" SAMPLE_ISO
               "] \"GET /a HTTP/1.1\" 200 - via_upstream - \"-\" 0 99 250 249 \"-\" \"probe\" "
               "\"7\" \"app\" \"192.0.2.9:80\" outbound|80||app - 192.0.2.8:80 192.0.2.1:5000"},
    {.names = "envoy",
     .title = "Envoy",
     .summary = "Envoy: the default text; JSON",
     .pattern = ENVOY,
     .rules = proxy_rules,
     .sources = "start from %START_TIME%",
     .durations = "%DURATION%",
     .sample =
         "[" SAMPLE_ISO
         "] \"GET /a HTTP/1.1\" 200 - 0 99 250 249 \"-\" \"probe\" \"7\" \"app\" \"192.0.2.9:80\""},

    {.names = "traefik",
     .title = "Traefik",
     .summary = "Traefik: the common format; JSON",
     /* It escapes no quote in the referrer or the agent, and may write either as a bare dash. */
     .pattern = COMMON_LOG
     "(?:-|(?>\".*?\"(?= [-\"]))) (?:-|\".*?\") (?:\\d++|-) "
     "\"?(?<backend>[^\"]*?)\"? \"?(?<server>[^\"\\s]*+)\"? (?<duration_ms>\\d++)ms\\s*+$",
     .rules = proxy_rules,
     .sources = "start from the bracketed date",
     .durations = "the last field",
     .for_fractions = "have Traefik log in its json format",
     .sample = SAMPLE_COMMON "\"-\" \"probe\" 1 \"app@docker\" \"http://192.0.2.9:80\" 250ms"},
    {.names = "traefik",
     .title = "Traefik",
     .signs = {"duration", "=StartUTC =StartLocal originduration downstreamstatus"},
     .fields = {[ROLE_START] = {.names = "startutc startlocal"},
                [ROLE_DURATION] = {"duration", UNIT_NANOSECOND},
                [ROLE_BACKEND] = {.names = "servicename backendname"},
                [ROLE_SERVER] = {.names = "serviceaddr serviceurl backendaddr"},
                [ROLE_CLIENT] = {.names = "clienthost"}},
     .sample = "{\"StartLocal\":\"" SAMPLE_ISO "\",\"Duration\":250000000}"},

    {.names = "caddy",
     .title = "Caddy",
     .summary = "Caddy: JSON and console",
     .signs = {"ts", "logger"},
     .mention = "\"http.",
     .fields = {[ROLE_END] = {.names = "ts"},
                [ROLE_DURATION] = {"duration", UNIT_SECOND},
                [ROLE_KIND] = {.names = "logger"},
                [ROLE_CLIENT] = {.names = "requestclientip requestremoteip requestremoteaddr"}},
     .rules = caddy_rules,
     .sample = "{\"ts\":1772618401.5,\"logger\":\"http.log.access\",\"duration\":0.25}"},
    {.names = "caddy",
     .title = "Caddy",
     .pattern =
         "^(?<end>[\\d/]++ "
         "[\\d:.]++|\\S++)\t[^\t]++\thttp\\.log\\.access[^\t]*+\t[^\t]*+\t(?=.*?\"remote_(?:ip|"
         "addr)\": ?\"(?<client>[^\"]*+))?(?=.*?\"method\": ?\"(?<method>\\w++))?(?=.*?\"uri\": "
         "?\"(?<request>" WITHIN
         "))?.*?\"duration\": ?\"?(?<duration_s>[^\",}]++)(?:.*?\"status\": ?(?<status>\\d++))?",
     .sources = "end from the first field",
     .durations = "'duration'",
     .sample =
         "2026/03/04 10:00:01.500\tINFO\thttp.log.access\thandled request\t{\"duration\": 0.25}"},

    /* The three timers leave out the reply's body, and are -1 after any failure. */
    {.names = "alb",
     .title = "AWS ALB",
     .summary = "AWS Application Load Balancer",
     .details = "A request runs from request_creation_time to time.",
     .pattern = "^(?:https?|h2|grpcs|wss?) (?<end>\\S++) \\S++ (?<client_and_port>\\S++) "
                "(?|(?<server>-)(?= \\S++ -1)|-|(?<server>\\S++)) "
                "(?<connect_s>[-\\d.]++) (?<answer_s>[-\\d.]++) [-\\d.]++ (?<status>\\S++) \\S++ "
                "\\S++ \\S++ \"(?<request>" WITHIN
                ")\" \".*?\" \\S++ \\S++ (?:\\S*?:targetgroup/(?<backend>[^/]++)\\S*+|-) (?:" QUOTED
                " ){3}\\S++ (?<start>\\S++)",
     .rules = proxy_rules,
     .sources = "start from request_creation_time, end from time",
     .sample = "h2 2026-03-04T10:00:01.750Z app/lb/1 192.0.2.1:5000 192.0.2.9:80 0.000 0.249 0.000 "
               "200 200 34 99 \"GET https://app:443/a HTTP/2.0\" \"probe\" - - - \"-\" \"-\" \"-\" "
               "0 " SAMPLE_ISO},

    /* With the labels that ltsv.org recommends. Any others are taken as JSON's members are. */
    {.names = "ltsv",
     .title = "Apache",
     .summary = "LTSV: label:value fields between tabs",
     .details = "Fields are found by name, as JSON's members are. With reqtime, time is the end, "
                "as nginx has it. With Apache's reqtime_microsec, it is the start.",
     .signs = {"time", "reqtimemicrosec"},
     .mention = "reqtime_microsec:",
     .fields = {[ROLE_START] = {.names = "time"},
                [ROLE_DURATION] = {"reqtimemicrosec", UNIT_MICROSECOND},
                LTSV_FIELDS},
     .sample = "time:[04/Mar/2026:10:00:01 +0000]\tstatus:200\treqtime_microsec:250000"},
    {.names = "ltsv",
     .title = "nginx",
     .signs = {"msec time timeiso8601 timelocal", "reqtime requesttime apptime"},
     .mention = "time:",
     .point_is_seconds = true,
     .fields = {[ROLE_END] = {.names = "msec time timeiso8601 timelocal"},
                [ROLE_DURATION] = {.names = "reqtime requesttime apptime"},
                LTSV_FIELDS},
     .sample = "time:" SAMPLE_ISO "\tstatus:200\treqtime:0.250"},

    /* The fields that follow the date in these two are for extras.c to tell apart. */
    {.names = "apache",
     .title = "Apache",
     .summary = "Apache: common or combined with %D; needs as=, as it looks like nginx",
     .pattern = CLIENT PREFIX "\\[(?<start>" ANY_DATE "|\\d{4}-[^]]{1,40}+)\\](?<extras>.+)",
     .only_by_name = true,
     .fields = {[ROLE_DURATION] = {NULL, UNIT_MICROSECOND}},
     .sources = "start from the bracketed date",
     .durations = "%D",
     .for_durations = "add %D to LogFormat",
     .for_fractions = "log the date as [%{%d/%b/%Y:%T}t.%{usec_frac}t %{%z}t]",
     .sample = SAMPLE_COMMON "\"-\" \"probe\" 250000"},
    {.names = "nginx",
     .title = "nginx",
     .summary = "nginx: combined with $request_time, bare or as key=value; JSON",
     .details =
         "The key is rt= or request_time=. JSON and tables are known by the names of nginx's "
         "variables. nginx logs when a request ended, and the times of several tries add up. Log "
         "$msec too, because whole seconds make requests seem to overlap, and draw a warning.",
     .pattern = "^(?!\\[\\S+?Z\\])" CLIENT PREFIX "\\[(?<end>" ANY_DATE
                ")\\](?![^\"]{0,200}?\\[" ANY_DATE "\\])(?<extras>.+)",
     .fields = {[ROLE_DURATION] = {NULL, UNIT_SECOND}},
     .sources = "end from the bracketed date",
     .durations = "$request_time",
     .for_durations =
         "add 'rt=$request_time msec=$msec' to log_format, give as=apache if Apache wrote the log "
         "with %D, name a field with duration= (its key, or its place after the user agent)",
     .for_fractions = "add $msec to log_format",
     .sample = SAMPLE_COMMON "\"-\" \"probe\" 0.250"},
    {.names = "nginx",
     .title = "nginx",
     .signs = {"msec timeiso8601 timelocal"},
     NGINX_FIELDS,
     .sample = "{\"msec\":\"1772618401.500\",\"request_time\":\"0.250\"}"},
    {.names = "nginx",
     .title = "nginx",
     .signs = {"requesttime upstreamresponsetime",
               "remoteaddr remoteuser requesturi bodybytessent httpuseragent httpreferer "
               "httpreferrer upstreamaddr upstreamresponsetime"},
     NGINX_FIELDS,
     .sample = "{\"time\":\"" SAMPLE_ISO "\",\"remote_addr\":\"::1\",\"request_time\":0.250}"},

    {.names = "envoy istio",
     .title = "Envoy",
     .signs = {"duration", "responseflags responsecodedetails upstreamcluster upstreamhost "
                           "upstreamservicetime xenvoyupstreamservicetime downstreamremoteaddress"},
     .fields = {[ROLE_DURATION] = {"duration", UNIT_MILLISECOND}},
     .rules = proxy_rules,
     .sample = "{\"start_time\":\"" SAMPLE_ISO "\",\"duration\":250,\"response_flags\":\"-\"}"},

    /* The W3C's draft has time-taken in seconds, and Microsoft in milliseconds. */
    {.names = "iis",
     .title = "IIS",
     .summary = "IIS: the W3C extended format with time-taken",
     .details = "time-taken is in milliseconds. In all else it is read as w3c.",
     W3C_FIELDS(UNIT_MILLISECOND),
     .sample = "#Fields: date time sc-win32-status time-taken\n2026-03-04 10:00:01 0 250"},
    {.names = "w3c",
     .summary = "Any other log with a #Fields: line, such as CloudFront's or Tomcat's",
     .details = "The time is the request's end, and time-taken is in seconds. A later #Fields: "
                "line replaces the first.",
     .point_is_seconds = true,
     W3C_FIELDS(0),
     .sample = "#Fields: date time time-taken\n2026-03-04 10:00:01 0.250"},

    {.names = "jmeter",
     .title = "JMeter",
     .summary = "JMeter: results as CSV or XML",
     .details = "Transactions and samples with parts are skipped, unless there is nothing else.",
     .signs = {"elapsed", "timestamp",
               "=timeStamp label responsecode threadname grpthreads allthreads"},
     .fields = {[ROLE_START] = {.names = "timestamp"},
                [ROLE_DURATION] = {"elapsed latency connect", UNIT_MILLISECOND},
                [ROLE_KIND] = {.names = "responsemessage"},
                [ROLE_LABEL] = {.names = "label"}},
     .small_times = UNIT_MILLISECOND,
     .rules = jmeter_rules,
     .sample = "timeStamp,elapsed,label\n1772618401500,250,home"},
    {.names = "jmeter",
     .title = "JMeter",
     .yields = true,
     .pattern = "^(?|(?<start>\\d{13}),(?<duration_ms>\\d++),(?|\"(?<label>[^\"]*+)\"|(?<label>[^,]"
                "*+)),(?<status>[^,]*+),\"?(?<message>[^,]*+).*?,(?:text|bin)?,(?:true|false)\\b"
                "|\\s*+<(?:httpS|s)ample(?=.*? ts=\"(?<start>\\d++))(?=.*? "
                "t=\"(?<duration_ms>\\d++))(?=.*? lb=\"(?<label>[^\"]*+))?(?=.*? "
                "rc=\"(?<status>[^\"]*+))?(?=.*? rm=\"(?<message>[^\"]*+))?(?=.*? "
                "lt=\"(?<latency>\\d++))?)",
     .fields = {[ROLE_KIND] = {.names = "message"}, [ROLE_LABEL] = {.names = "label"}},
     .rules = jmeter_rules,
     .sources = "start from the time stamp",
     .durations = "the elapsed time",
     .sample = "1772618401500,250,home,200,OK,Group 1-1,text,true,,99"},

    {.names = "k6",
     .title = "k6",
     .summary = "k6: --out json or csv; each http_req_duration is a request",
     .signs = {"metric metricname", "datavalue metricvalue"},
     .fields = {[ROLE_END] = {.names = "datatime timestamp"},
                [ROLE_DURATION] = {"datavalue metricvalue", UNIT_MILLISECOND},
                [ROLE_KIND] = {.names = "metric metricname"}},
     .rules = k6_rules,
     .failure = "0",
     .for_fractions = "run k6 with K6_CSV_TIME_FORMAT=unix_milli",
     .sample =
         "metric_name,timestamp,metric_value\nvus,1772618401,1\nhttp_req_duration,1772618401,250"},

    {.names = "gatling",
     .title = "Gatling",
     .summary = "Gatling: simulation.log, where it is text",
     .details = "Each REQUEST row is a request.",
     .pattern = "^(?:[^\t]*+\t){0,2}REQUEST\t(?:[^\t]*+\t){0,3}?(?<name>[^\t]*+)\t(?<start>\\d{13})"
                "(?:\t\\d{13}){0,2}\t(?<end>\\d{13})\t(?<status>OK|KO)",
     .failure = "KO",
     .sources = "start and end from each REQUEST",
     .sample = "REQUEST\t\thome\t1772618401500\t1772618401750\tOK\t "},

    {.names = "vegeta",
     .title = "vegeta",
     .summary = "vegeta: results encoded as JSON or CSV",
     .signs = {"latency", "attack"},
     .fields =
         {[ROLE_START] = {.names = "timestamp"}, [ROLE_DURATION] = {"latency", UNIT_NANOSECOND}},
     .failure = "0",
     .sample = "{\"attack\":\"\",\"timestamp\":\"" SAMPLE_ISO "\",\"latency\":250000000}"},
    {.names = "vegeta",
     .title = "vegeta",
     .yields = true,
     .pattern = "^(?<start>\\d{19}),(?<status>\\d{1,3}),(?<duration_ns>\\d++),\\d++,\\d++,(?:.*?,"
                "(?<method>[A-Z]++),\"?(?<url>https?:[^,\"]*+))?",
     .failure = "0",
     .sources = "start from column 1",
     .durations = "column 3",
     .sample = "1772618401500000000,200,250000000,0,99,,,,0,GET,http://app/a,"},

    {.names = "mooncake",
     .title = "Mooncake",
     .summary = "Mooncake's traces of language-model requests",
     .details = "They have no durations, so give assume=, or duration=output_length with unit=.",
     .signs = {"hashids inputlength", "hashids outputlength"},
     .fields = {[ROLE_START] = {.names = "timestamp"}},
     .small_times = UNIT_MILLISECOND,
     .for_durations = "count tokens with duration=output_length unit=30ms",
     .sample = "{\"timestamp\":1500,\"input_length\":900,\"output_length\":50}"},

    {.names = "csv",
     .summary = "Any table with a header, by its columns' names alone",
     .details = "Fields are split by commas, semicolons, tabs or |. The header must be within the "
                "first 100 lines. Quotes and decimal commas work.",
     .sample = "start,duration\n1.5,0.25"},
    {.names = "json",
     .summary = "Any JSON Lines, by the members' names alone",
     .details = "A nested member is named a.b.",
     .sample = "{\"start\":1.5,\"duration\":0.25}"},
    {0},
};

const struct log_format *log_format_named(struct text name)
{
    const struct log_format *format = log_formats;
    while (format->names && !text_among(name, format->names))
        format++;
    return format;
}
