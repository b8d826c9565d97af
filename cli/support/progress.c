#include "cli/support/progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/support/human.h"
#include "cli/support/signals.h"

/* A job that ends sooner shows nothing. */
#define FIRST_DRAW_SECONDS 0.25
#define REDRAW_SECONDS 0.1
#define MAX_LINE 120

static struct {
	bool visible;
	double next_draw;
	atomic_int drawn_width;
} display;

/* A line that wraps could not be overwritten. */
static int usable_width(void)
{
	struct winsize window;

	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col)
		return MAX_LINE;
	return MIN_OF(window.ws_col - 1, MAX_LINE);
}

static void draw(const char *phase, uint64_t done, uint64_t total)
{
	char line[MAX_LINE + 1];
	size_t size = (size_t)usable_width() + 1;

	if (total && done <= total)
		snprintf(line, size, "%s: %3d%% (%s/%s)", phase,
			 (int)(100.0 * (double)done / (double)total), human_count(done).text,
			 human_count(total).text);
	else
		snprintf(line, size, "%s: %s", phase, done ? human_count(done).text : "...");
	fprintf(stderr, "\r%-*s", atomic_exchange(&display.drawn_width, (int)strlen(line)), line);
}

static int report(UNUSED void *payload, const char *phase, uint64_t done, uint64_t total)
{
	if (display.visible && clock_seconds() >= display.next_draw) {
		draw(phase, done, total);
		display.next_draw = clock_seconds() + REDRAW_SECONDS;
	}
	return signals_interrupt();
}

const struct progress *progress_start(bool quiet)
{
	static const struct progress progress = { .report = report };

	display.visible = !quiet && isatty(STDERR_FILENO);
	display.next_draw = clock_seconds() + FIRST_DRAW_SECONDS;
	signals_defer_interrupts();
	return &progress;
}

void progress_clear(void)
{
	int width = atomic_exchange(&display.drawn_width, 0);

	if (width)
		fprintf(stderr, "\r%*s\r", width, "");
}
