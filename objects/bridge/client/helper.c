#include "objects/bridge/client/helper.h"

#include <stdlib.h>

#include "lib/quote.h"
#include "objects/bridge/client/clone.h"
#include "objects/bridge/client/fetch/fetch.h"
#include "objects/bridge/client/fetch/relay.h"
#include "objects/bridge/client/lfs.h"
#include "objects/bridge/client/push/push.h"
#include "objects/bridge/wire/url.h"

struct helper {
	struct wire *git;
	struct remote *remote;
	struct vcs_repo *repo; /* NULL outside a repository */
	struct config *config; /* only then */
	struct buffer line;
	struct buffer program;
	char *url;
	bool deepens;
};

static int answer(struct helper *helper, const char *text, struct vcs_error *err)
{
	return wire_write_raw(helper->git, span_of_string(text), err);
}

/* Byte by byte, since packets may follow. The line is empty at the end of the input. */
static int read_command(struct helper *helper, struct vcs_error *err)
{
	uint8_t byte = 0;
	size_t got = 0;
	int rc;

	buffer_clear(&helper->line);
	while (!(rc = wire_read_raw(&got, helper->git, &byte, 1, err)) && got && byte != '\n') {
		if (helper->line.size == PACKET_MAX_DATA)
			return error_set(err, VCS_ELIMIT, "a command is over %d bytes long",
					 PACKET_MAX_DATA);
		buffer_append_byte(&helper->line, byte);
	}
	return rc ? rc : buffer_check(&helper->line, err);
}

static bool set_program(struct helper *helper, struct span value)
{
	buffer_clear(&helper->program);
	if (!span_starts_with(value, "\""))
		buffer_append_span(&helper->program, value);
	else if (!unquote_path(&helper->program, value))
		return false;
	helper->remote->program = buffer_string(&helper->program);
	return !helper->program.failed;
}

/* git says all else that matters in the service's own protocol. */
static const char *set_option(struct helper *helper, struct span text)
{
	struct remote *remote = helper->remote;
	uint64_t number;

	if (cursor_skip_prefix(&text, "progress "))
		remote->shows_progress = span_is(text, "true");
	else if (cursor_skip_prefix(&text, "verbosity "))
		remote->verbosity =
			cursor_take_decimal(&number, &text) ? (int)MIN_OF(number, INT8_MAX) : 0;
	else if (cursor_skip_prefix(&text, "family "))
		remote->ip_version = span_is(text, "ipv4") ? 4 : span_is(text, "ipv6") ? 6 : 0;
	else if (cursor_skip_prefix(&text, "servpath "))
		return set_program(helper, text) ? "ok\n" : "error bad value\n";
	else if (cursor_skip_prefix(&text, "depth "))
		helper->deepens |= !span_is(text, "0");
	else if (span_starts_with(text, "deepen-since ") || span_starts_with(text, "deepen-not "))
		helper->deepens = true;
	else
		return "unsupported\n";
	return "ok\n";
}

/* git sets GIT_DIR whenever it has a repository. */
static int find_repository(struct helper *helper, struct vcs_error *err)
{
	int rc = getenv("GIT_DIR") ? repo_discover(&helper->repo, err) :
				     config_load(&helper->config, NULL, err);

	helper->remote->config = helper->repo ? helper->repo->config : helper->config;
	return rc;
}

static int prepare(struct helper *helper, bool for_push, struct vcs_error *err)
{
	struct remote *remote = helper->remote;
	struct path key;
	int rc = find_repository(helper, err);

	if (rc)
		return rc;
	/* As in git, pushInsteadOf leaves a pushurl alone. */
	if (!path_format(&key, NULL, "remote.%s.pushurl", remote->name) &&
	    config_find(remote->config, key.text))
		for_push = false;
	helper->url = url_rewrite_inner(remote->url, remote->config, for_push);
	if (!helper->url)
		return error_no_memory(err);
	remote->url = helper->url;
	if (helper->repo)
		lfs_check_server(helper->repo, remote);
	return 0;
}

/* Said in the protocol, a failure is git's last word, without one about a broken connection. */
static int tell_git(struct helper *helper, int rc, struct vcs_error *err)
{
	if (!rc || rc == VCS_ECANCELLED)
		return rc;
	buffer_clear(&helper->git->unsent);
	wire_printf(helper->git, "ERR vcs: %s", err->message);
	if (!wire_send(helper->git, NULL))
		err->message[0] = '\0';
	return rc;
}

static int settle_clone(struct helper *helper, struct vcs_error *err)
{
	struct vcs_repo *unsettled = helper->repo;
	int rc = clone_configure(unsettled, helper->remote, err);

	if (rc)
		return rc;
	rc = find_repository(helper, err);
	repo_free(unsettled);
	return rc;
}

static int serve_fetch(struct helper *helper, struct vcs_error *err)
{
	struct upstream upstream = { 0 };
	bool is_clone = false, connected = false;
	int rc = prepare(helper, false, err);

	if (!rc && helper->repo)
		rc = clone_detect(&is_clone, helper->repo, helper->remote->name, err);
	if (!rc && is_clone)
		rc = settle_clone(helper, err);
	if (!rc)
		rc = upstream_open(&upstream, helper->remote, err);
	if (rc)
		return upstream_close(&upstream, rc, err);
	if (!helper->repo || helper->repo->hash == upstream.hash) {
		rc = answer(helper, "\n", err);
		return upstream_close(&upstream, rc ? rc : fetch_relay(helper->git, &upstream, err),
				      err);
	}
	rc = helper->deepens ? fetch_refuse_depth(err) : answer(helper, "\n", err);
	connected = !rc;
	if (!rc)
		rc = helper_serve_fetch(helper->git, helper->repo, &upstream, is_clone, err);
	if (!rc)
		return upstream_close(&upstream, 0, err);
	rc = upstream_close(&upstream, rc, err);
	return connected ? tell_git(helper, rc, err) : rc;
}

static int serve_push(struct helper *helper, struct vcs_error *err)
{
	int rc = prepare(helper, true, err);

	if (!rc && !helper->repo)
		rc = error_set(err, VCS_ENOTFOUND,
			       "a push needs a repository, and GIT_DIR is not set");
	if (!rc)
		rc = answer(helper, "\n", err);
	return rc ? rc : helper_serve_push(helper->git, helper->repo, helper->remote, err);
}

static int converse(struct helper *helper, struct vcs_error *err)
{
	int rc = 0;

	while (!rc && !(rc = read_command(helper, err)) && helper->line.size) {
		struct span line = buffer_span(&helper->line);

		if (span_is(line, "capabilities"))
			rc = answer(helper, "option\nconnect\n\n", err);
		else if (cursor_skip_prefix(&line, "option "))
			rc = answer(helper, set_option(helper, line), err);
		else if (span_is(line, "connect git-upload-pack"))
			return serve_fetch(helper, err);
		else if (span_is(line, "connect git-receive-pack"))
			return serve_push(helper, err);
		else if (span_is(line, "connect git-upload-archive"))
			return error_set(
				err, VCS_EUNSUPPORTED,
				"an archive needs no translation; leave vcs:: out of the URL");
		else
			return error_set(err, VCS_EINVALID, "unknown command '%s'",
					 peer_text(line).text);
	}
	return rc;
}

int helper_run(struct wire *git, struct remote *remote, struct vcs_error *err)
{
	struct helper helper = { git, .remote = remote };
	const struct remote given = *remote;
	int rc = converse(&helper, err);

	*remote = given;
	free(helper.url);
	buffer_release(&helper.program);
	buffer_release(&helper.line);
	config_free(helper.config);
	repo_free(helper.repo);
	return rc;
}
