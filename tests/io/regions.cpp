#include <cmath>
#include <functional>

#include "isokern/config.hpp"
#include "isokern/io/region.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

/// A line of # and . for each row, so that a failure shows the picture.
using RegionFlags = std::string;
using Lines = std::vector<std::string>;

/// 60 columns and 40 rows, with cards written as "KEY=value".
isokern::io::Image image_with(const Lines& cards) {
  isokern::io::Image image{{std::vector<float>(2400), {40, 60}}};
  for (std::string card : cards) {
    const std::size_t equals = card.find('=');
    if (equals < 8) card.insert(equals, 8 - equals, ' ');
    if (equals <= 8) card.insert(9, " ");
    image.header.cards.push_back(card);
  }
  return image;
}

/// Four physical pixels to one, and pixels of 2 arcseconds.
const Lines binned{"LTM1_1=0.25",
                   "LTM2_2=0.25",
                   "LTV1=-100",
                   "LTV2=-200",
                   "CTYPE1='RA---TAN'",
                   "CTYPE2='DEC--TAN'",
                   "CRPIX1=30",
                   "CRPIX2=20",
                   "CRVAL1=187.5",
                   "CRVAL2=-0.5",
                   "CDELT1=-0.000555555555555556",
                   "CDELT2=0.000555555555555556"};

RegionFlags picture_of(const isokern::io::HostArray& mask) {
  RegionFlags flags;
  for (const std::uint8_t flag : std::get<std::vector<std::uint8_t>>(mask.values))
    flags.append(flag == 1 ? "#" : ".").append(flags.size() % 61 == 60 ? "\n" : "");
  return flags;
}

RegionFlags mask_of(const std::string& text, const Lines& cards = binned) {
  const ScratchFolder folder;
  write_bytes(folder / "r.reg", text);
  return picture_of(isokern::io::read_region(folder / "r.reg", image_with(cards)).mask);
}

/// x and y count from the pixel at (30, 20).
RegionFlags where(const std::function<bool(double x, double y)>& holds) {
  RegionFlags flags;
  for (int y = -19; y <= 20; ++y) {
    for (int x = -29; x <= 30; ++x) flags += holds(x, y) ? '#' : '.';
    flags += '\n';
  }
  return flags;
}

RegionFlags disc(double radius, double x0 = 0) {
  return where([=](double x, double y) { return std::hypot(x - x0, y) <= radius; });
}

RegionFlags tilted_ellipse(double degrees) {
  return where([=](double x, double y) {
    const double along = x * std::cos(degrees * M_PI / 180) + y * std::sin(degrees * M_PI / 180);
    return along * along / 12.2 / 12.2 + (x * x + y * y - along * along) / 4.1 / 4.1 <= 1;
  });
}

TEST_CASE("each shape selects the pixels whose centres it holds", "[io]") {
  CHECK(mask_of("image;circle(30,20,5)") == disc(5));
  CHECK(mask_of("image;ellipse(30,20,12.2,4.1,30)") == tilted_ellipse(30));
  const RegionFlags ring =
      where([](double x, double y) { return std::hypot(x, y) >= 5 && std::hypot(x, y) <= 13; });
  for (const char* text : {"annulus(30,20,5,13)", "annulus(30,20,5,9,13)", "annulus 30 20 5 13 n=4",
                           "ellipse(30,20,5,5,13,13,0)"})
    CHECK(mask_of(std::string("image\n") + text) == ring);
  const RegionFlags box =
      where([](double x, double y) { return std::abs(x) <= 10 && std::abs(y) <= 3; });
  for (const char* text :
       {"box(30,20,20,6)", "rotbox(30,20,6,20,90)", "box(30,20,6,20,1.5707963267949r)",
        "rectangle(20,17,40,23)", "polygon(20,17,40,17,40,23,20,23,20,17)"})
    CHECK(mask_of(std::string("image\n") + text) == box);
  CHECK(mask_of("image;polygon(20,10,40,10,30,20,40,30,20,30)") == where([](double x, double y) {
          return x >= -10 && std::abs(y) <= 10 && x <= std::abs(y);
        }));
  CHECK(mask_of("image;circle(-1e9,20,1000000030.5)") ==
        where([](double x, double) { return x < 0.5; }));
}

TEST_CASE("a region means the same however it is written", "[io]") {
  const char* const from_ds9 =
      "\xef\xbb\xbf# Region file format: DS9 version 4.1\r\n"
      "global color=green font=\"helvetica 10 normal roman\" include=1\r\nphysical\r\n"
      "circle(520,880,20) # text={NGC 1; -circle(1,2,3) include=0 \xce\xb1}\r\n# text(1,2) "
      "text={a}\r\n";
  for (const char* text :
       {"circle(520,880,20)", "physical;circle(520,880,10\")", "Circle(520,880,0.16666667')",
        from_ds9, "IMAGE; circle 30 20 5 # color=red; circle(30,20,1)",
        "image circle( 30 , 20 , 20p )",
        "# composite(520,880,0) || composite=1\ncircle(520,880,20) ||\ncircle(520,880,4)",
        "fk5;circle(30i,20i,5i)"}) {
    CAPTURE(text);
    CHECK(mask_of(text) == disc(5));
  }
  CHECK(mask_of("circle(30,20,5) # do not include 0; too bright", {}) == disc(5));
  CHECK(mask_of("circle(520,880,20)", {"CDELT1P=4", "CDELT2P=4", "CRVAL1P=404", "CRVAL2P=804",
                                       "CRPIX1P=1", "CRPIX2P=1"}) == disc(5));
}

TEST_CASE("shapes are joined, intersected and excluded", "[io]") {
  const RegionFlags holed = where([](double x, double y) { return std::hypot(x, y) > 5; });
  for (const char* text :
       {"-circle(30,20,5)", "!circle(30,20,5)", "field()-circle(30,20,5)",
        "Field()&!Circle(30,20,5)", "circle(30,20,5) # include=0",
        "global include=0\ncircle(30,20,5)", "-circle(30,20,5)\nbox(30,20,99,99)",
        "# Region file format: CIAO version 1.0\n-circle(30,20,5)\nfield()"}) {
    CAPTURE(text);
    CHECK(mask_of(text, {}) == holed);
  }
  CHECK(mask_of("circle(30,20,5)+circle(38,20,5)", {}) == where([](double x, double y) {
          return std::hypot(x, y) <= 5 || std::hypot(x - 8, y) <= 5;
        }));
  CHECK(mask_of("circle(30,20,9)*box(40,20,20,99)", {}) ==
        where([](double x, double y) { return std::hypot(x, y) <= 9 && x >= 0; }));
  const std::string again = "circle(30,20,9)\n-circle(30,20,5)\ncircle(30,20,5)";
  CHECK(mask_of("# Region file format: CIAO version 1.0\n" + again, {}) == disc(9));
  CHECK(mask_of("circle(30,20,9)-circle(30,20,5)+circle(30,20,5)", {}) == disc(9));
  CHECK(mask_of(again, {}) == mask_of("annulus(30,20,5.01,9)", {}));
}

#if ISOKERN_HAS_WCS
TEST_CASE("regions on the sky follow the image's projection", "[io]") {
  for (const char* text :
       {"fk5;circle(187.5,-0.5,11\")", "icrs;circle(12:30:00.0,-00:30:00,0.0030556)",
        "j2000;circle(12h30m00s,-0d30m00s,0.18333')", "circle(12:30:00,-00:30:00.0,22)",
        "circle(187.5d,-0.5d,11'')", "wcs;circle(187.5,-0.5,5.5i)",
        "galactic;circle(291.496431,61.894833,11\")",
        "fk5;circle(187.5,-0.5,11\");circle(7.5,0.5,1d)"}) {
    CAPTURE(text);
    CHECK(mask_of(text) == disc(5.5));
  }
  // East is to the left.
  CHECK(mask_of("fk5;circle(12:30:01.2,-00:30:00,11\")") == disc(5.5, -9));
  const std::string ellipse = "fk5;ellipse(187.5,-0.5,24.4\",8.2\",30)";
  CHECK(mask_of(ellipse) == tilted_ellipse(30));
  Lines turned = binned;
  turned.emplace_back("CROTA2=20");
  CHECK(mask_of(ellipse, turned) == tilted_ellipse(50));
  Lines mirrored = binned;
  mirrored[10] = "CDELT1=0.000555555555555556";
  CHECK(mask_of(ellipse, mirrored) == tilted_ellipse(150));
  Lines polar = binned;
  polar[9] = "CRVAL2=90";
  CHECK(mask_of("fk5;circle(0,90,11\")", polar) == disc(5.5));
  CHECK(mask_of("fk5;polygon(187.503,-0.503,187.497,-0.503,187.497,-0.497,187.503,-0.497)") ==
        mask_of("image;box(30,20,10,10)"));
  CHECK_THROWS_WITH(mask_of("fk4;circle(187.5,-0.5,11\")"), has("line 1 is in the frame 'fk4'"));
  CHECK_THROWS_WITH(mask_of("fk5;circle(187.5,-0.5,11\")", {}), has("the image has no WCS"));
}
#endif

TEST_CASE("what a region file gets wrong is refused by name and line", "[io]") {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"panda(1,2,0,360,4,3,9,1)", "line 2 has the shape 'panda'"},
      {"-point(5,5)", "the shape 'point'"},
      {"detector", "line 2 has the frame 'detector'"},
      {"linear;circle(1,2,3)", "the frame 'linear'"},
      {"global coordsys image", "global coordsys"},
      {"circle(1,2)", "circle with 2 numbers"},
      {"polygon(1,2,3,4,5)", "polygon with 5 numbers"},
      {"circle(1,2,3", "a closing bracket"},
      {"circle(1,2,3) red", "the shape 'red'"},
      {"circle(1,2,3)*", "expected a shape"},
      {"circle(1,2,-3)", "a size of 0 or more"},
      {"circle(1,nan,3)", "'nan'; expected a number"},
      {"circle(1,2,3px)", "'3px'; expected a size"},
      {"circle(1,2,3\")", "no sky coordinates"},
      {"annulus(1,2,9,3)", "the inner one first"},
      {"fk5;circle(4096,4096,3)", "a latitude within 90 degrees"},
      {"circle(12:75:00,1:00:00,3)", "a position such as"},
      {"circle(4096,4096,30)", "leaves no pixel"},
      {"#CRTFv0", "a CASA region"},
      {"", "holds no shape"}};
  for (const auto& fault : faults)
    CHECK_THROWS_WITH(mask_of("# a comment\n" + fault.first, {}),
                      has("r.reg: ") && has(fault.second));
  CHECK_THROWS_WITH(mask_of("SIMPLE  =   T"), has("is a FITS file"));
}

TEST_CASE("a sky region in the data subspace is the field of view", "[io]") {
  const auto field_of = [](Lines cards) {
    cards.insert(cards.end(), binned.begin(), binned.end());
    const auto field = isokern::io::field_of_view(image_with(cards), "in.fits");
    return field ? picture_of(*field) : RegionFlags();
  };
  CHECK(field_of({"DSTYP1='energy'", "DSVAL1='200:2000'", "DSTYP2='det(detx,dety)'",
                  "DSVAL2='Circle(1,2,3)'"})
            .empty());
  CHECK(field_of({"DSTYP11='sky(x,y)'", "DSVAL11='Circle(52&'", "CONTINUE  '0,880,2&'",
                  "CONTINUE  '0)' / note"}) == disc(5));
  CHECK(field_of({"DSTYP3='SKY'", "DSVAL3='Circle(520,880,20)'",
                  "2DSVAL3='Circle(560,880,8)|Circle(480,880,8)'"}) ==
        mask_of("image;circle(30,20,5);circle(40,20,2);circle(20,20,2)"));
  CHECK(field_of({"DSTYP1='sky(x,y)'", "DSVAL1='!Circle(520,880,36)|Circle(520,880,20)'"}) ==
        mask_of("image;-annulus(30,20,5.01,9)"));
  CHECK_THROWS_WITH(field_of({"DSTYP1='sky(x,y)'", "DSVAL1='Pie(1,2,3,4,5,6)'"}),
                    has("in.fits: its field of view in DSVAL1 has the shape 'pie'"));
  CHECK_THROWS_WITH(field_of({"DSTYP1='POS(X,Y)'", "DSVAL1='TABLE'"}), has("kept in a table"));
}

}  // namespace
}  // namespace test
