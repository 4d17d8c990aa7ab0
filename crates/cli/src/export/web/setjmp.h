// setjmp for Luau in the browser, which wasi-libc may lack. Clang turns the calls into WebAssembly exceptions.
#pragma once

typedef unsigned long jmp_buf[6];

extern "C" __attribute__((returns_twice)) int setjmp(jmp_buf);
extern "C" __attribute__((noreturn)) void longjmp(jmp_buf, int);
