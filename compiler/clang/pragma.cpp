#include "compiler/clang/pragma.h"

#include <clang/Lex/Pragma.h>

namespace gantry::repairs {
namespace {

using namespace clang;

/// Nothing if the parentheses do not match, which the parser will report.
std::optional<Directive> parse(ArrayRef<Token> tokens) {
  Directive directive;
  int depth = 0;
  for (const Token& token : tokens) {
    if (token.is(tok::r_paren) && --depth <= 0) {
      if (depth < 0) return std::nullopt;
    } else if (depth > 0) {
      directive.back().argument->push_back(token);
    } else if (token.is(tok::l_paren)) {
      if (directive.empty() || directive.back().argument) return std::nullopt;
      directive.back().argument.emplace();
    } else if (token.isNot(tok::comma)) {
      directive.push_back({.word = token});
    }
    if (token.is(tok::l_paren)) ++depth;
  }
  return depth == 0 && !directive.empty() ? std::optional(directive) : std::nullopt;
}

Tokens spell(const Pragma& pragma, const Token& begin, const Token& end) {
  const Tokens parentheses = pragma.lex("()");
  Tokens tokens;
  for (const Directive& directive : pragma.directives) {
    tokens.push_back(begin);
    for (const Clause& clause : directive) {
      tokens.push_back(clause.word);
      if (!clause.argument) continue;
      tokens.push_back(parentheses[0]);
      llvm::append_range(tokens, *clause.argument);
      tokens.push_back(parentheses[1]);
    }
    tokens.push_back(end);
  }
  return tokens;
}

/// Lets the parser's own handler read the line, and then changes the tokens that it has queued.
class Interceptor final : public PragmaHandler {
 public:
  Interceptor(PragmaHandler& parsers, void (*repair)(Pragma&))
      : PragmaHandler("omp"), parsers_(parsers), repair_(repair) {}

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer introducer,
                    Token& first) override {
    parsers_.HandlePragma(preprocessor, introducer, first);
    TokenLexer* queue = preprocessor.CurTokenLexer.get();
    if (queue == nullptr || queue->NumTokens < 2 || queue->CurTokenIdx != 0 ||
        queue->Tokens[0].isNot(tok::annot_pragma_openmp))
      return;
    const ArrayRef<Token> line(queue->Tokens, queue->NumTokens);
    const std::optional<Directive> directive = parse(line.drop_front().drop_back());
    if (!directive) return;
    Pragma pragma{
        .preprocessor = preprocessor, .where = introducer.Loc, .directives = {*directive}};
    repair_(pragma);
    if (!pragma.is_changed) return;

    const Tokens tokens = spell(pragma, line.front(), line.back());
    auto* owned = new Token[tokens.size()];  // The queue deletes it.
    llvm::copy(tokens, owned);
    delete[] std::exchange(queue->Tokens, owned);
    queue->NumTokens = tokens.size();
  }

 private:
  PragmaHandler& parsers_;
  void (*repair_)(Pragma&);
};

}  // namespace

StringRef word_of(const Token& token) {
  const IdentifierInfo* word = token.isAnnotation() ? nullptr : token.getIdentifierInfo();
  return word != nullptr ? word->getName() : "";
}

StringRef Clause::name() const { return word_of(word); }

Tokens Pragma::lex(StringRef text) const {
  const std::string ended = text.str();
  Lexer lexer({}, preprocessor.getLangOpts(), ended.data(), ended.data(),
              ended.data() + ended.size());
  Tokens tokens;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    const char* end = lexer.getBufferLocation();
    preprocessor.CreateString({end - token.getLength(), token.getLength()}, token, where, where);
    token.clearFlag(Token::StartOfLine);
    if (token.is(tok::raw_identifier)) preprocessor.LookUpIdentifierInfo(token);
    tokens.push_back(token);
  }
  return tokens;
}

bool Pragma::has(StringRef name) const {
  return llvm::any_of(directives.front(), [&](const Clause& one) { return one.name() == name; });
}

void intercept_pragmas(Preprocessor& preprocessor, void (*repair)(Pragma&)) {
  // The parser owns its handler, and at its end takes whatever has that name out of this table.
  std::unique_ptr<PragmaHandler>& handler = preprocessor.PragmaHandlers->Handlers["omp"];
  handler = std::make_unique<Interceptor>(*handler.release(), repair);
}

}  // namespace gantry::repairs
