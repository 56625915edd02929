#include "base/stop_signals.h"

#include "base/macros.h"

#include <signal.h>
#include <stddef.h>

static sigset_t held;

void stop_signals_hold(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &held, NULL);
}

int stop_signals_take(void)
{
    int number = sigtimedwait(&held, NULL, &(struct timespec){0});
    return MAX(number, 0);
}

void stop_signals_release(void)
{
    sigprocmask(SIG_UNBLOCK, &held, NULL);
}
