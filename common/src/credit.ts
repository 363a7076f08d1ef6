/** TfL's terms ask for this wherever its data is shown. */
export const TFL_CREDIT =
  'Powered by TfL Open Data. Contains OS data © Crown copyright and database rights 2016 ' +
  'and Geomni UK Map data © and database rights [2019].';
