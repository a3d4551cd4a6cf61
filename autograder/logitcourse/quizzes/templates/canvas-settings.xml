<?xml version="1.0" encoding="UTF-8"?>
{# Unpublished, and with the results hidden: a student who finishes early must have no answers to pass on. #}
<quiz identifier="{{ ident }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <title>{{ name }}</title>
  <description>{{ instructions | for_a_platform }}</description>
  <quiz_type>assignment</quiz_type>
  <points_possible>{{ questions | length }}</points_possible>
  <allowed_attempts>1</allowed_attempts>
  <shuffle_answers>true</shuffle_answers>
  <hide_results>always</hide_results>
  <show_correct_answers>false</show_correct_answers>
  <available>false</available>
</quiz>
