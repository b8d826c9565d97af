#include "cli/support/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* Atomic, because any thread may take a signal. */
static atomic_int interrupt;
static atomic_bool pipe_closed;
static atomic_uint grace_seconds;

static void note_signal(int number)
{
	if (number == SIGPIPE)
		pipe_closed = true;
	else if (number != SIGXFSZ && !atomic_exchange(&interrupt, number) && grace_seconds)
		alarm(grace_seconds);
}

/* A signal that our parent ignores, as nohup does, stays ignored. */
static void catch_signal(int number, unsigned flags)
{
	struct sigaction action = { .sa_handler = note_signal,
				    .sa_flags = (int)(flags | SA_RESTART) };
	struct sigaction before;

	sigemptyset(&action.sa_mask);
	if (!sigaction(number, NULL, &before) && before.sa_handler != SIG_IGN)
		sigaction(number, &action, NULL);
}

void signals_catch_write_failures(void)
{
	catch_signal(SIGPIPE, 0);
	catch_signal(SIGXFSZ, 0);
}

bool signals_pipe_closed(void)
{
	return pipe_closed;
}

static void catch_interrupts(unsigned flags)
{
	catch_signal(SIGINT, flags);
	catch_signal(SIGTERM, flags);
	catch_signal(SIGHUP, flags);
}

void signals_defer_interrupts(void)
{
	catch_interrupts(SA_RESETHAND);
}

void signals_defer_interrupts_for(unsigned seconds)
{
	grace_seconds = seconds;
	catch_interrupts(0);
}

int signals_interrupt(void)
{
	return interrupt;
}

void signals_die_of(int number)
{
	signal(number, SIG_DFL);
	raise(number);
	_exit(128 + number); /* it was blocked; this is how a shell reports it */
}
