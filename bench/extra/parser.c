// Short calls and branches on bytes: a recursive-descent calculator.
#include <stdint.h>

#include "common.h"

enum { DEPTH = 7, TEXTS = 400, ROUNDS = 240 };

typedef struct {
  const char *at;
  uint32_t variables[26];
} Parser;

static char text[1 << 20];

static char *write_expression(char *out, int depth) {
  if (depth == 0 || next_random() % 8 == 0) {
    if (next_random() % 3 == 0)
      *out++ = (char)('a' + next_random() % 26);
    else
      for (uint32_t digits = 1 + next_random() % 6; digits > 0; digits--)
        *out++ = (char)('0' + next_random() % 10);
    return out;
  }
  *out++ = '(';
  for (uint32_t more = 1 + next_random() % 2; more > 0; more--) {
    out = write_expression(out, depth - 1);
    *out++ = ' ';
    *out++ = "+-^*/%"[next_random() % 6];
    *out++ = ' ';
  }
  out = write_expression(out, depth - 1);
  *out++ = ')';
  return out;
}

static char peek(Parser *p) {
  while (*p->at == ' ')
    p->at++;
  return *p->at;
}

static uint32_t parse_sum(Parser *p);

static uint32_t parse_atom(Parser *p) {
  char first = peek(p);
  uint32_t value = 0;
  if (first == '(') {
    p->at++;
    value = parse_sum(p);
    p->at++;
  } else if (first >= 'a' && first <= 'z') {
    value = p->variables[*p->at++ - 'a']++;
  } else {
    while (*p->at >= '0' && *p->at <= '9')
      value = value * 10 + (uint32_t)(*p->at++ - '0');
  }
  return value;
}

static uint32_t parse_product(Parser *p) {
  uint32_t value = parse_atom(p);
  for (char op = peek(p); op == '*' || op == '/' || op == '%'; op = peek(p)) {
    p->at++;
    uint32_t right = parse_atom(p) | 1;
    value = op == '*' ? value * right : op == '/' ? value / right : value % right;
  }
  return value;
}

static uint32_t parse_sum(Parser *p) {
  uint32_t value = parse_product(p);
  for (char op = peek(p); op == '+' || op == '-' || op == '^'; op = peek(p)) {
    p->at++;
    uint32_t right = parse_product(p);
    value = op == '+' ? value + right : op == '-' ? value - right : value ^ right;
  }
  return value;
}

int main(void) {
  Parser parser = {0};
  uint64_t sum = 0;
  for (int i = 0; i < TEXTS; i++) {
    *write_expression(text, DEPTH) = '\0';
    for (int round = 0; round < ROUNDS; round++) {
      parser.at = text;
      sum = sum * 31 + parse_sum(&parser);
    }
  }
  return report("parser", sum);
}
