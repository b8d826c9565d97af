#include "cli/remote_helper/display.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/support/message.h"
#include "cli/support/signals.h"
#include "lib/quote.h"

#define REDRAW_SECONDS 0.1
/* A remote's line that is longer is broken there. */
#define MAX_MESSAGE (4 * KIB)

/* A git that was killed on its own would never set the refs that the objects are for. */
static bool is_called_off(void)
{
	struct pollfd git = { STDOUT_FILENO, 0, 0 };

	return signals_interrupt() || poll(&git, 1, 0) > 0;
}

/* @end is '\r' if the next line is to take its place, and otherwise '\n'. */
static void show(struct transfer_display *display, struct buffer *line, char end)
{
	fprintf(stderr, "%-*s%c", (int)display->width, buffer_string(line), end);
	display->width = end == '\r' ? line->size : 0;
	buffer_release(line);
}

static void draw(struct transfer_display *display, const char *ending, char end)
{
	uint64_t done = display->done, total = display->total;
	struct buffer line = { 0 };

	buffer_printf(&line, "%s: ", display->phase);
	if (total && done <= total)
		buffer_printf(&line, "%3d%% (%" PRIu64 "/%" PRIu64 ")",
			      (int)(100.0 * (double)done / (double)total), done, total);
	else
		buffer_printf(&line, "%" PRIu64, done);
	buffer_append_string(&line, ending);
	show(display, &line, end);
	display->drawn = true;
	display->next_draw = clock_seconds() + REDRAW_SECONDS;
}

static void end_phase(struct transfer_display *display, bool done)
{
	if (done)
		display->done = MAX_OF(display->done, display->total);
	if (display->drawn)
		draw(display, done ? ", done." : "", '\n');
	display->drawn = false;
	display->phase[0] = '\0';
}

static int report(void *payload, const char *phase, uint64_t done, uint64_t total)
{
	struct transfer_display *display = payload;
	bool is_new = strncmp(phase, display->phase, sizeof(display->phase) - 1) != 0;

	if (!display->remote->shows_progress || (!done && !total))
		return is_called_off();
	if (is_new) {
		end_phase(display, true);
		snprintf(display->phase, sizeof(display->phase), "%s", phase);
	}
	/* git goes on to write its own lines, so a phase ends as soon as it is through. */
	if (is_new || display->drawn) {
		display->done = done;
		display->total = total;
		display->drawn = true;
		if (done == total) {
			draw(display, ", done.", '\n');
			display->drawn = false;
		} else if (is_new || clock_seconds() >= display->next_draw) {
			draw(display, "", '\r');
		}
	}
	return is_called_off();
}

static void warn(void *context, const char *text)
{
	struct transfer_display *display = context;

	if (display->width)
		show(display, &(struct buffer){ 0 }, '\r');
	message_warning("%s", text);
}

static void show_message(struct transfer_display *display, char end)
{
	struct buffer line = { 0 };

	buffer_append_string(&line, "remote: ");
	quote_inert(&line, buffer_span(&display->message));
	show(display, &line, end);
	buffer_clear(&display->message);
}

static int relay(void *context, struct span text, struct vcs_error *err)
{
	struct transfer_display *display = context;
	uint8_t byte;

	while (cursor_take_byte(&byte, &text)) {
		if (byte == '\r' || byte == '\n') {
			show_message(display, (char)byte);
			continue;
		}
		if (display->message.size == MAX_MESSAGE)
			show_message(display, '\n');
		buffer_append_byte(&display->message, byte);
	}
	return is_called_off() ? error_set(err, VCS_ECANCELLED, "interrupted") : 0;
}

struct bridge_output display_output(struct transfer_display *display)
{
	display->progress = (struct progress){ report, .payload = display };
	return (struct bridge_output){
		.progress = &display->progress, .warn = warn, .relay = relay, .context = display
	};
}

void display_finish(struct transfer_display *display, bool done)
{
	if (display->message.size)
		show_message(display, '\n');
	end_phase(display, done);
	buffer_release(&display->message);
}
