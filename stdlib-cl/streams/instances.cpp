// The templates that libstdc++'s headers declare `extern`, compiled from those headers. The other files of this folder
// replace some of their members.
#include <complex>
#include <sstream>

namespace std {

template class basic_ios<char>;
template class basic_streambuf<char>;
template class basic_ostream<char>;
template class basic_istream<char>;
template class basic_iostream<char>;
template class basic_stringbuf<char>;
template class basic_ostringstream<char>;
template class basic_istringstream<char>;
template class basic_stringstream<char>;

template istream& ws(istream&);
template istream& operator>>(istream&, char&);

template ostream& operator<<(ostream&, const complex<float>&);
template ostream& operator<<(ostream&, const complex<double>&);
template ostream& operator<<(ostream&, const complex<long double>&);
template istream& operator>>(istream&, complex<float>&);
template istream& operator>>(istream&, complex<double>&);
template istream& operator>>(istream&, complex<long double>&);

}  // namespace std
