//! A recursive-descent parser. No rule calls itself, so no input can exhaust the stack.

use anyhow::{Context, Result, bail, ensure};
use lanework_machine::Memory;

use super::lexer::{Lexer, Token};
use super::{
    Function, Instruction, Linkage, Module, Number, Operand, Relocation, StateSpace, Statement,
    Variable,
};
use crate::types::Type;

const MAX_ALIGNMENT: u64 = 1 << 16;

pub fn parse(text: &str) -> Result<Module<'_>> {
    let mut parser = Parser {
        lexer: Lexer::new(text),
        token: Token::End,
    };
    let module = parser.advance().and_then(|_| parser.module());
    module.with_context(|| format!("in line {} of the PTX", parser.lexer.line))
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
}

fn state_space(name: &str) -> Option<StateSpace> {
    Some(match name {
        "reg" => StateSpace::Register,
        "param" => StateSpace::Parameter,
        "local" => StateSpace::Local,
        "shared" => StateSpace::Shared,
        "global" => StateSpace::Global,
        "const" => StateSpace::Constant,
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<Token<'a>> {
        Ok(std::mem::replace(&mut self.token, self.lexer.next()?))
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        bail!("expected {wanted}, found {:?}", self.token)
    }

    fn eat(&mut self, token: Token) -> Result<bool> {
        let found = self.token == token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn mark(&mut self, mark: char) -> Result<bool> {
        self.eat(Token::Mark(mark))
    }

    fn expect(&mut self, mark: char) -> Result<()> {
        if self.mark(mark)? {
            Ok(())
        } else {
            self.unexpected(&format!("`{mark}`"))
        }
    }

    fn word(&mut self) -> Result<&'a str> {
        let Token::Word(word) = self.token else {
            return self.unexpected("a name");
        };
        self.advance().map(|_| word)
    }

    fn number(&mut self) -> Result<Number> {
        let negative = self.mark('-')?;
        let Token::Number(number) = self.token else {
            return self.unexpected("a number");
        };
        self.advance()?;
        Ok(match number {
            _ if !negative => number,
            Number::Integer(value) => Number::Integer(value.wrapping_neg()),
            Number::Single(bits) => Number::Single(bits ^ 1 << 31),
            Number::Double(bits) => Number::Double(bits ^ 1 << 63),
        })
    }

    fn integer(&mut self) -> Result<u64> {
        match self.number()? {
            Number::Integer(value) => Ok(value),
            _ => bail!("expected an integer"),
        }
    }

    /// An optional `+ n`, `+ -n` or `- n`.
    fn offset(&mut self) -> Result<u64> {
        if self.mark('+')? || self.token == Token::Mark('-') {
            self.integer()
        } else {
            Ok(0)
        }
    }

    /// Items between commas, up to and including `close`.
    fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.mark(close)? {
            if !items.is_empty() {
                self.expect(',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn skip_past(&mut self, mark: char) -> Result<()> {
        while !self.mark(mark)? {
            ensure!(
                self.advance()? != Token::End,
                "the text ends before `{mark}`"
            );
        }
        Ok(())
    }

    /// Skips a directive that ends with its line.
    fn skip_line(&mut self) -> Result<()> {
        self.lexer.skip_line();
        self.advance().map(drop)
    }

    fn module(&mut self) -> Result<Module<'a>> {
        ensure!(
            self.token == Token::Directive("version"),
            "the text does not start with .version"
        );
        let mut module = Module::default();
        loop {
            match self.token {
                Token::End => return Ok(module),
                Token::Directive("version" | "target" | "file") => self.skip_line()?,
                Token::Directive("section") => self.skip_past('}')?,
                Token::Directive("pragma") => self.skip_past(';')?,
                Token::Directive("address_size") => {
                    self.advance()?;
                    ensure!(self.integer()? == 64, "only 64-bit addresses are supported");
                }
                Token::Directive("alias") => {
                    self.advance()?;
                    let names = self.list(';', Self::word)?;
                    let [alias, function] = names[..] else {
                        bail!(".alias takes two names")
                    };
                    module.aliases.push((alias, function));
                }
                _ => {
                    let linkage = self.linkage()?;
                    match self.token {
                        Token::Directive("entry" | "func") => {
                            module.functions.push(self.function(linkage)?)
                        }
                        _ => module.variables.extend(self.variables(linkage)?),
                    }
                }
            }
        }
    }

    fn linkage(&mut self) -> Result<Linkage> {
        let linkage = match self.token {
            Token::Directive("visible") => Linkage::Visible,
            Token::Directive("extern") => Linkage::Extern,
            Token::Directive("weak" | "common") => Linkage::Weak,
            _ => return Ok(Linkage::Internal),
        };
        self.advance().map(|_| linkage)
    }

    /// The directives before a variable's name. The size is that of one element.
    fn variable_head(&mut self, linkage: Linkage) -> Result<Variable<'a>> {
        let space = if let Token::Directive(name) = self.token {
            state_space(name)
        } else {
            None
        };
        let Some(space) = space else {
            return self.unexpected("a declaration");
        };
        self.advance()?;
        let (mut ty, mut align, mut is_pointer) = (None, None, false);
        while let Token::Directive(name) = self.token {
            self.advance()?;
            match name {
                // After `.ptr`, these describe what the parameter points to.
                "align" => align = Some(self.integer()?).filter(|_| !is_pointer).or(align),
                "ptr" => is_pointer = true,
                _ if is_pointer && state_space(name).is_some() => {}
                _ => ty = Some(Type::parse(name).with_context(|| format!("unsupported .{name}"))?),
            }
        }
        let ty = ty.context("a variable has no type")?;
        let size = ty.bytes() as u64;
        let align = align.unwrap_or(size);
        ensure!(
            align.is_power_of_two() && align <= MAX_ALIGNMENT,
            "the alignment {align} is not a power of two up to {MAX_ALIGNMENT}"
        );
        let (data, relocations) = (Vec::new(), Vec::new());
        Ok(Variable {
            name: "",
            linkage,
            space,
            ty,
            align,
            size,
            range: None,
            data,
            relocations,
        })
    }

    fn declarator(&mut self, mut variable: Variable<'a>) -> Result<Variable<'a>> {
        variable.name = self.word()?;
        if self.mark('<')? {
            variable.range = Some(self.integer()?);
            self.expect('>')?;
        }
        while self.mark('[')? {
            let length = if self.token == Token::Mark(']') {
                0
            } else {
                self.integer()?
            };
            variable.size = variable.size.saturating_mul(length);
            self.expect(']')?;
        }
        ensure!(
            variable.size <= Memory::CAPACITY,
            "{} is larger than the device",
            variable.name
        );
        if self.mark('=')? {
            if self.mark('{')? {
                self.list('}', |parser| parser.initial_element(&mut variable))?;
            } else {
                self.initial_element(&mut variable)?;
            }
            let given = variable.data.len() as u64;
            ensure!(
                variable.size == 0 || given <= variable.size,
                "{} has too many values",
                variable.name
            );
            variable.size = variable.size.max(given);
        }
        Ok(variable)
    }

    /// A number, an address, or a byte of an address as in `0xFF00(generic(x)+4)`.
    fn initial_element(&mut self, variable: &mut Variable<'a>) -> Result<()> {
        let at = variable.data.len();
        let mut value = 0;
        if let Token::Word(_) = self.token {
            variable.relocations.push(self.initial_address(at, 0)?);
        } else {
            let number = self.number()?;
            if self.mark('(')? {
                let shift = number.bits(Type::U64).trailing_zeros() % u64::BITS;
                variable.relocations.push(self.initial_address(at, shift)?);
                self.expect(')')?;
            } else {
                value = number.bits(variable.ty);
            }
        }
        variable
            .data
            .extend(&u128::from(value).to_le_bytes()[..variable.ty.bytes()]);
        Ok(())
    }

    fn initial_address(&mut self, at: usize, shift: u32) -> Result<Relocation<'a>> {
        let mut symbol = self.word()?;
        if symbol == "generic" && self.mark('(')? {
            symbol = self.word()?;
            self.expect(')')?;
        }
        Ok(Relocation {
            at,
            symbol,
            addend: self.offset()?,
            shift,
        })
    }

    fn variables(&mut self, linkage: Linkage) -> Result<Vec<Variable<'a>>> {
        let head = self.variable_head(linkage)?;
        self.list(';', |parser| parser.declarator(head.clone()))
    }

    fn parameters(&mut self) -> Result<Vec<Variable<'a>>> {
        if !self.mark('(')? {
            return Ok(Vec::new());
        }
        self.list(')', |parser| {
            let head = parser.variable_head(Linkage::Internal)?;
            parser.declarator(head)
        })
    }

    fn function(&mut self, linkage: Linkage) -> Result<Function<'a>> {
        let is_kernel = self.advance()? == Token::Directive("entry");
        let (results, name, parameters) = (self.parameters()?, self.word()?, self.parameters()?);
        let mut max_threads = None;
        while let Token::Directive(directive) = self.token {
            self.advance()?;
            let mut product = 1u64;
            while let Token::Number(_) = self.token {
                product = product.saturating_mul(self.integer()?);
                self.mark(',')?;
            }
            match directive {
                "maxntid" | "reqntid" => max_threads = Some(product),
                "minnctapersm" | "maxnctapersm" | "maxnreg" | "maxclusterrank" | "noreturn" => {}
                "pragma" => self.skip_past(';')?,
                _ => bail!("unsupported .{directive} on {name}"),
            }
        }
        let body = if self.mark(';')? {
            None
        } else {
            Some(self.body()?)
        };
        Ok(Function {
            name,
            linkage,
            is_kernel,
            results,
            parameters,
            max_threads,
            body,
        })
    }

    fn body(&mut self) -> Result<Vec<Statement<'a>>> {
        self.expect('{')?;
        let mut body = vec![Statement::Open];
        let mut depth = 1usize;
        while depth > 0 {
            match self.token {
                Token::Mark(brace @ ('{' | '}')) => {
                    self.advance()?;
                    depth = if brace == '{' { depth + 1 } else { depth - 1 };
                    body.push(if brace == '{' {
                        Statement::Open
                    } else {
                        Statement::Close
                    });
                }
                Token::Mark(';') => self.advance().map(drop)?,
                Token::Directive("loc") => self.skip_line()?,
                Token::Directive("pragma") => {
                    self.advance()?;
                    if let Token::Text(text) = self.token {
                        body.push(Statement::Pragma(text));
                    }
                    self.skip_past(';')?;
                }
                Token::Directive(_) => {
                    let variables = self.variables(Linkage::Internal)?;
                    body.extend(
                        variables
                            .into_iter()
                            .map(|v| Statement::Declare(Box::new(v))),
                    );
                }
                _ => body.extend(self.label_or_instruction()?),
            }
        }
        Ok(body)
    }

    fn label_or_instruction(&mut self) -> Result<Option<Statement<'a>>> {
        let line = self.lexer.line;
        let guard = if self.mark('@')? {
            Some(self.scalar()?)
        } else {
            None
        };
        let opcode = self.word()?;
        if guard.is_some() || !self.mark(':')? {
            let operands = self.list(';', Self::operand)?;
            return Ok(Some(Statement::Instruction(Instruction {
                line,
                guard,
                opcode,
                operands,
            })));
        }
        if self.eat(Token::Directive("branchtargets"))? {
            Ok(Some(Statement::Targets(
                opcode,
                self.list(';', Self::word)?,
            )))
        } else if let Token::Directive("callprototype" | "calltargets") = self.token {
            self.skip_past(';').map(|()| None)
        } else {
            Ok(Some(Statement::Label(opcode)))
        }
    }

    fn scalar(&mut self) -> Result<Operand<'a>> {
        if self.mark('!')? {
            return Ok(Operand::Not(self.word()?));
        }
        let Token::Word(name) = self.token else {
            return self.number().map(Operand::Number);
        };
        self.advance()?;
        Ok(if self.mark('|')? {
            Operand::Pair(name, self.word()?)
        } else {
            Operand::Name(name, self.offset()?)
        })
    }

    fn operand(&mut self) -> Result<Operand<'a>> {
        if self.mark('{')? {
            self.list('}', Self::scalar).map(Operand::Vector)
        } else if self.mark('(')? {
            self.list(')', Self::scalar).map(Operand::List)
        } else if self.mark('[')? {
            let address = match self.token {
                Token::Word(_) => Operand::Address(Some(self.word()?), self.offset()?),
                _ => Operand::Address(None, self.integer()?),
            };
            self.expect(']').map(|()| address)
        } else {
            self.scalar()
        }
    }
}
