#ifndef OBJECTS_BRIDGE_SERVER_SERVED_H
#define OBJECTS_BRIDGE_SERVER_SERVED_H

/* What a client asks for before the protocol begins: a service, a version and a path. */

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

#endif
