#include "tests/client/lib/probe/probe.h"
#include "tests/client/lib/small_stack.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_child;

/* The child answers this command, and takes the next ones until "exit". Then the parent answers. */
static void fork_child(void)
{
    pid_t child = fork();
    int status = 0;
    if (child < 0 || (child > 0 && waitpid(child, &status, 0) != child))
        give_up("cannot fork");
    is_child = child == 0;
    say_number("child_status", (unsigned)status);
}

static void do_nothing(int number)
{
    (void)number;
}

/* From now on, a signal breaks into every wait of the library's. */
static void interrupt(bool on)
{
    const struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    const struct timeval period = {.tv_usec = on ? 500 : 0};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static void mask_alarm(int how)
{
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(how, &alarm, NULL);
}

static void *serve(void *unused)
{
    mask_alarm(SIG_UNBLOCK);
    static char line[1 << 21];
    while (fgets(line, sizeof line, stdin)) {
        const char *command = words_split(line);
        if (strcmp(command, "exit") == 0)
            break;
        if (strcmp(command, "fork") == 0)
            fork_child();
        else if (strcmp(command, "interrupt") == 0)
            interrupt(word_number("on", 1));
        else
            run_command(command);
        say_end();
    }
    close_all();
    if (calls.live != 0)
        give_up("the library has not freed all that it allocated");
    if (is_child)
        _exit(0);
    return unused;
}

/* Every call is made on a small stack, so that all the client's tests check its use. */
int main(void)
{
    mask_alarm(SIG_BLOCK);
    return run_on_small_stack(serve);
}
