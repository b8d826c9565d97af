#ifndef CLI_SUPPORT_SIGNALS_H
#define CLI_SUPPORT_SIGNALS_H

/* Signals are put off until the library has cleaned up; then the process dies of them. */

#include <stdbool.h>

/* Turns a closed pipe and a file-size limit into failed writes. */
void signals_catch_write_failures(void);
bool signals_pipe_closed(void);

/* From now on SIGINT, SIGTERM and SIGHUP only ask to stop. A second one is not put off. */
void signals_defer_interrupts(void);
/* The same where one signal may come twice: all are put off, but for @seconds at most. */
void signals_defer_interrupts_for(unsigned seconds);
/* The signal that asked to stop, or 0. */
int signals_interrupt(void);

_Noreturn void signals_die_of(int number);

#endif
