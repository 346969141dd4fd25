/*
 * One JSON object a line, on standard output: json_begin, its fields, json_end. Other threads'
 * printing waits meanwhile. Keys are printed as they are given.
 */
#ifndef CLI_COMMON_JSON_H
#define CLI_COMMON_JSON_H

#include <nfsclient.h>

#include <stdbool.h>

void json_begin(void);
/* Returns output_ok(). */
bool json_end(void);

/* Bytes that are not UTF-8 become U+FFFD. */
void json_string(const char *key, const char *text);
/* An array of `texts`, which end with NULL. */
void json_strings(const char *key, const char *const *texts);
void json_number(const char *key, uint64_t number);
/* A decimal string, for an identifier that a double would round. */
void json_identifier(const char *key, uint64_t number);
void json_seconds(const char *key, double seconds);
void json_boolean(const char *key, bool value);
/* RFC 3339, in UTC, with nine decimals. */
void json_time(const char *key, nfsc_time time);

#endif
