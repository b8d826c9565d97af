#include "objects/bridge/server/upload/reply.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "objects/bridge/wire/sideband.h"

#define PROGRESS_INTERVAL 0.25 /* seconds */
#define MAX_KEEPALIVE_SECONDS 86400
/* Each is compared with those before it, and nobody reads more. */
#define MAX_WARNINGS 100

static int send_locked(struct reply *self, enum band band, struct span chunk, struct vcs_error *err)
{
	struct band_writer writer = { self->serving->client, band, self->small_packets };
	int rc = self->has_bands ? band_write(&writer, chunk, err) :
				   wire_write_raw(writer.wire, chunk, err);

	self->broken |= rc != 0;
	return rc;
}

static int send_band(struct reply *self, enum band band, struct span chunk, struct vcs_error *err)
{
	int rc;

	pthread_mutex_lock(&self->lock);
	self->sent_lately = true;
	rc = send_locked(self, band, chunk, err);
	pthread_mutex_unlock(&self->lock);
	return rc;
}

/* A failure shows at the next write of the pack. */
static PRINTF_LIKE(2, 3) void say(struct reply *self, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list args;

	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	if (!text.failed)
		send_band(self, BAND_MESSAGE, buffer_span(&text), NULL);
	buffer_release(&text);
}

static void show_phase(struct reply *self, const char *end)
{
	if (self->total)
		say(self, "%s: %3u%% (%" PRIu64 "/%" PRIu64 ")%s", self->phase,
		    (unsigned)(100.0 * (double)self->done / (double)self->total), self->done,
		    self->total, end);
	else if (self->done)
		say(self, "%s: %" PRIu64 "%s", self->phase, self->done, end);
	self->shown_at = clock_seconds();
}

static void end_phase(struct reply *self)
{
	self->done = MAX_OF(self->done, self->total);
	if (self->phase[0])
		show_phase(self, ", done.\n");
	self->phase[0] = '\0';
}

static int report_progress(void *reply, const char *phase, uint64_t done, uint64_t total)
{
	struct reply *self = reply;
	bool broken;

	if (self->shows_progress) {
		if (strncmp(phase, self->phase, sizeof(self->phase) - 1) != 0) {
			end_phase(self);
			snprintf(self->phase, sizeof(self->phase), "%s", phase);
		}
		self->done = done;
		self->total = total;
		if (clock_seconds() - self->shown_at >= PROGRESS_INTERVAL)
			show_phase(self, "\r");
	}
	pthread_mutex_lock(&self->lock);
	broken = self->broken;
	pthread_mutex_unlock(&self->lock);
	return broken;
}

static void warn(void *reply, const char *text)
{
	struct reply *self = reply;
	const struct bridge_output *output = &self->serving->output;

	if (self->warnings.count == MAX_WARNINGS || string_list_contains(&self->warnings, text))
		return;
	if (!string_list_add(&self->warnings, text, NULL) && output->warn)
		output->warn(output->context, text);
}

void reply_open(struct reply *self, const struct serving *serving)
{
	*self = (struct reply){ serving,
				{ &self->progress, warn, .context = self },
				{ .report = report_progress, self },
				.lock = PTHREAD_MUTEX_INITIALIZER,
				.wake = PTHREAD_COND_INITIALIZER };
}

void reply_release(struct reply *self)
{
	string_list_release(&self->warnings);
	pthread_cond_destroy(&self->wake);
	pthread_mutex_destroy(&self->lock);
}

/* Looks twice in each period, so that no silence is longer than one. */
static void *keep_alive(void *reply)
{
	const long second = 1000000000;
	struct reply *self = reply;
	struct timespec until;

	pthread_mutex_lock(&self->lock);
	while (!self->stopping && !self->broken) {
		clock_gettime(CLOCK_REALTIME, &until);
		until.tv_nsec += self->keepalive_seconds % 2 * (second / 2);
		until.tv_sec += self->keepalive_seconds / 2 + until.tv_nsec / second;
		until.tv_nsec %= second;
		if (pthread_cond_timedwait(&self->wake, &self->lock, &until) != ETIMEDOUT)
			continue;
		if (!self->sent_lately)
			send_locked(self, BAND_DATA, span_of("", 0), NULL);
		self->sent_lately = !self->sent_lately;
	}
	pthread_mutex_unlock(&self->lock);
	return NULL;
}

int reply_begin_pack(struct reply *self, const struct upload_request *request,
		     int64_t keepalive_seconds, struct vcs_error *err)
{
	int rc = wire_send(self->serving->client, err);

	self->in_pack = true;
	self->has_bands = request->side_band || request->side_band_64k;
	self->small_packets = !request->side_band_64k;
	if (rc || !self->has_bands)
		return rc;
	self->shows_progress = !request->no_progress;
	self->shown_at = clock_seconds();
	/* Over HTTP, standard error goes to the server's log. */
	for (size_t i = 0; self->serving->stateless && i < self->warnings.count; i++)
		say(self, "warning: %s\n", self->warnings.items[i]);
	self->keepalive_seconds = (time_t)MIN_OF(keepalive_seconds, MAX_KEEPALIVE_SECONDS);
	self->stopping = false;
	self->sent_lately = true;
	/* Without a thread to spare, the pack can still be sent. */
	self->has_keeper =
		keepalive_seconds > 0 && !pthread_create(&self->keeper, NULL, keep_alive, self);
	return 0;
}

int reply_write_pack(void *reply, struct span chunk, struct vcs_error *err)
{
	return send_band(reply, BAND_DATA, chunk, err);
}

int reply_end_pack(struct reply *self, int rc, struct vcs_error *err)
{
	struct wire *client = self->serving->client;

	if (self->has_keeper) {
		pthread_mutex_lock(&self->lock);
		self->stopping = true;
		pthread_cond_signal(&self->wake);
		pthread_mutex_unlock(&self->lock);
		pthread_join(self->keeper, NULL);
	}
	self->has_keeper = self->shows_progress = false;
	if (rc == VCS_ECANCELLED && self->broken)
		return error_set(err, VCS_EIO, "%s hung up unexpectedly", client->peer);
	if (rc)
		return rc;
	end_phase(self);
	if (self->has_bands)
		wire_put_flush(client);
	self->in_pack = false;
	return wire_send(client, err);
}

void reply_report(struct reply *self, const struct vcs_error *failure)
{
	struct wire *client = self->serving->client;

	if (self->broken || (self->in_pack && !self->has_bands))
		return;
	if (self->in_pack) {
		send_band(self, BAND_ERROR, span_of_string(failure->message), NULL);
		return;
	}
	wire_printf(client, "ERR upload-pack: %s", failure->message);
	self->broken = wire_send(client, NULL) != 0;
}
