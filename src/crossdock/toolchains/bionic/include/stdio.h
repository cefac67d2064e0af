#pragma once
#include <stdarg.h>
#include <sys/types.h>

__BEGIN_DECLS
typedef struct __sFILE FILE;
extern FILE *stdin, *stdout, *stderr;

#define EOF (-1)
#define BUFSIZ 1024
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

FILE *fopen(const char *, const char *);
FILE *fdopen(int, const char *);
FILE *tmpfile(void);
int fclose(FILE *);
int fflush(FILE *);
int setvbuf(FILE *, char *, int, size_t);
int fileno(FILE *);
int feof(FILE *);
int ferror(FILE *);
void clearerr(FILE *);
size_t fread(void *, size_t, size_t, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);
int fseek(FILE *, long, int);
int fseeko(FILE *, off_t, int);
long ftell(FILE *);
off_t ftello(FILE *);
void rewind(FILE *);
int fgetc(FILE *);
int getc(FILE *);
int getchar(void);
int ungetc(int, FILE *);
char *fgets(char *, int, FILE *);
ssize_t getline(char **, size_t *, FILE *);
int fputc(int, FILE *);
int putc(int, FILE *);
int putchar(int);
int fputs(const char *, FILE *);
int puts(const char *);
void perror(const char *);
int remove(const char *);
int rename(const char *, const char *);
int printf(const char *, ...) __printflike(1, 2);
int fprintf(FILE *, const char *, ...) __printflike(2, 3);
int sprintf(char *, const char *, ...) __printflike(2, 3);
int snprintf(char *, size_t, const char *, ...) __printflike(3, 4);
int asprintf(char **, const char *, ...) __printflike(2, 3);
int vprintf(const char *, va_list) __printflike(1, 0);
int vfprintf(FILE *, const char *, va_list) __printflike(2, 0);
int vsprintf(char *, const char *, va_list) __printflike(2, 0);
int vsnprintf(char *, size_t, const char *, va_list) __printflike(3, 0);
int fscanf(FILE *, const char *, ...);
int sscanf(const char *, const char *, ...);
__END_DECLS
