// gantry-list-images FILE...: prints a line for each kind of OpenMP device code in these objects
// and archives, with its triple, its processor, and "simulator" or "hardware". It is a program of
// its own so that the driver loads no LLVM.
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/raw_ostream.h>

#include <set>

#include "compiler/driver/stand_ins.h"

using namespace llvm;

int main(int count, char** words) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char*> files(words + 1, words + count);
  cl::ExpandResponseFiles(saver, cl::TokenizeGNUCommandLine, files);

  std::set<std::string> lines;
  for (const char* file : files) {
    // The linker reports a file that cannot be read, and does that better.
    const auto bytes = MemoryBuffer::getFile(file);
    if (!bytes) continue;
    SmallVector<object::OffloadFile> images;
    consumeError(object::extractOffloadBinaries(**bytes, images));
    for (const object::OffloadFile& image : images) {
      const object::OffloadBinary& binary = *image.getBinary();
      if (binary.getOffloadKind() != object::OFK_OpenMP || binary.getTriple().empty()) continue;
      const bool is_simulated = !binary.getString(gantry::driver::kSimulatorKey).empty();
      lines.insert((binary.getTriple() + " " +
                    (binary.getArch().empty() ? "generic" : binary.getArch()) +
                    (is_simulated ? " simulator" : " hardware"))
                       .str());
    }
  }
  for (const std::string& line : lines) outs() << line << "\n";
}
