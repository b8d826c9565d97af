#ifndef T_LIBRARY_CLIENT_H
#define T_LIBRARY_CLIENT_H

/* A user of the installed library. It checks statuses itself and prints values for the tests. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vcs/vcs.h>

extern struct vcs_error err;

void check(int holds, const char *what, const char *file, int line);
#define CHECK(condition) check(!!(condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == VCS_OK)
#define FAILS(status, call) \
	CHECK((err.code = 0, (call) == (status)) && err.code == (status) && err.message[0])

void print_id(const struct vcs_oid *id, const struct vcs_hash *hash);
/* x-sha1 and x-sha256, so that git can tell the right ids under a registered algorithm. */
void register_twins(void);

/* The commands; test_library.py shows their arguments. */
void list_hashes(char **args);
void hash_messages(char **args);
void hash_keyed(char **args);
void register_hashes(char **args);
void write_history(char **args);
void write_many(char **args);
void read_object(char **args);
void list_refs(char **args);
void refuse(char **args);
void translate(char **args);
void convert(char **args);
void convert_with_first_options(char **args);

#endif
