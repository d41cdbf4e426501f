// FITS files made by hand or by CFITSIO, apart from our own writer.
#pragma once

#include <string>
#include <vector>

namespace test {

/// A primary HDU, from "KEY=value" cards and big-endian data.
std::string fits_bytes(const std::vector<std::string>& cards, const std::string& data);
std::string fits_extension(const std::string& kind, const std::vector<std::string>& cards,
                           const std::string& data);

std::string gzip_of(const std::string& bytes);

/// `method` is as in CFITSIO's file names, such as "Rice 16,4" for tiles of 16 columns and 4 rows.
/// `type` is a BITPIX up to 32, or 20 for unsigned 16 bits.
void write_tiled(const std::string& file, const std::string& method, int type, long columns,
                 const std::vector<double>& values);

bool has_right_checksums(const std::string& file);

}  // namespace test
