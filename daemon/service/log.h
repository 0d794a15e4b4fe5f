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

/* From now on a thread writes the lines, so that nothing waits for stderr. Lines that it has no
 * room for are dropped and counted. If it cannot start, callers go on writing them. */
void rd_log_start(void);
/* Waits at most this long for the lines so far to be written. */
void rd_log_flush(unsigned milliseconds);

void rd_log_line(rd_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For events that a client can cause at will. Past a few lines a second they are dropped and
 * counted. */
void rd_log_client(rd_log_level level, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
