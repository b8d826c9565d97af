#ifndef OBJECTS_BRIDGE_SERVER_SERVED_H
#define OBJECTS_BRIDGE_SERVER_SERVED_H

/* What a client asks for before the protocol begins: a service, a version and a repository. */

#include "objects/repo/repo.h"

enum service {
	SERVICE_UPLOAD_PACK,
	SERVICE_RECEIVE_PACK,
};

/* "upload-pack" or "receive-pack". */
const char *service_name(enum service service);
bool cursor_take_service(enum service *out, struct span *in);

/* The highest version that @parameters, the value of GIT_PROTOCOL or NULL, asks for. */
unsigned protocol_version_parse(const char *parameters);

/* Parses what git has ssh run, as in "git-upload-pack 'PATH'". *@path is for free(). */
MUST_CHECK int ssh_command_parse(enum service *service, char **path, const char *command,
				 struct vcs_error *err);

/* As repo_open(), if safe.directory allows. If @strict, @path is the git directory itself. */
MUST_CHECK int served_open(struct vcs_repo **out, const char *path, bool strict,
			   struct vcs_error *err);
/*
 * The same for a client's @path, which starts at @root. Whatever is missing, leads out of @root or
 * lacks the file @marker (if not NULL) is VCS_ENOTFOUND, with one message for all.
 */
MUST_CHECK int served_open_under(struct vcs_repo **out, const char *root, const char *path,
				 const char *marker, struct vcs_error *err);

#endif
