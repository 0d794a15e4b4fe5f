/* The log: one line for each event on stderr, from any thread. Control characters and broken UTF-8
 * are replaced, so a client's text cannot forge a line or drive a terminal. */
#ifndef RD_DAEMON_SERVICE_LOG_H
#define RD_DAEMON_SERVICE_LOG_H

typedef enum rd_log_level {
    RD_LOG_ERROR,
    RD_LOG_WARNING,
    RD_LOG_INFO,
    RD_LOG_DEBUG
} rd_log_level;

/* Sets the most verbose level that is written. The default is RD_LOG_INFO. */
void rd_log_set_level(rd_log_level level);

void rd_log_line(rd_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For events that a client can cause at will. It never blocks, and past a few lines a second it
 * only counts the lines that it drops. */
void rd_log_client(rd_log_level level, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
