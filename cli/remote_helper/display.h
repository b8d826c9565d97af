#ifndef CLI_REMOTE_HELPER_DISPLAY_H
#define CLI_REMOTE_HELPER_DISPLAY_H

/* Progress and the remote's messages on standard error, as git shows them. */

#include "objects/bridge/client/transport.h"

/* Set @remote and zero the rest. It must not move. */
struct transfer_display {
	const struct remote *remote;
	struct progress progress;
	char phase[64]; /* empty between two */
	uint64_t done, total;
	double next_draw;
	bool drawn;
	struct buffer message; /* the remote's line so far */
	size_t width;	       /* of what the next line will overwrite */
};

/* It also cancels the transfer on a signal, or once git is gone. */
struct bridge_output display_output(struct transfer_display *display);
/* Ends the line on display, as done or not, and releases the rest. */
void display_finish(struct transfer_display *display, bool done);

#endif
